//! A process with all its descendants, tied to the life of this one.

use std::{io, process::ExitStatus};

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

pub(super) use self::platform::Family;

type Spawned = io::Result<(Family, ChildStdin, ChildStdout, ChildStderr)>;

fn piped<T>(pipe: &mut Option<T>) -> io::Result<T> {
    pipe.take().ok_or_else(|| io::Error::other("the child has no pipe"))
}

#[cfg(unix)]
mod platform {
    use std::{
        hash::{BuildHasher, RandomState},
        process::Stdio,
    };

    use tokio::process::Child;

    use super::*;

    /// Leads the process group, and kills it when its input closes, which happens however
    /// we die. Where there is a /proc, a descendant that left the group is known by the
    /// mark in its environment.
    const GUARD: &str = r#"trap '' HUP INT TERM
read -r _
for file in $(grep -lsF "ASKLSP_FAMILY=$1" /proc/[0-9]*/environ); do
  pid=${file#/proc/}
  kill -s KILL "${pid%/environ}"
done
kill -s KILL 0"#;

    pub struct Family {
        guard: Child,
        child: Child,
    }

    impl Family {
        pub fn spawn(mut command: Command) -> Spawned {
            let mark = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
            let guard = Command::new("/bin/sh")
                .args(["-c", GUARD, "asklsp-guard", &mark])
                .env_clear()
                .env("PATH", "/usr/bin:/bin")
                .current_dir("/")
                .process_group(0)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?;
            let group = guard.id().ok_or_else(|| io::Error::other("the guard process exited"))?;
            let mut child = command
                .env("ASKLSP_FAMILY", mark)
                .process_group(group as i32)
                .kill_on_drop(true)
                .spawn()?;
            let pipes =
                (piped(&mut child.stdin)?, piped(&mut child.stdout)?, piped(&mut child.stderr)?);
            Ok((Family { guard, child }, pipes.0, pipes.1, pipes.2))
        }

        pub fn id(&self) -> Option<u32> {
            self.child.id()
        }

        pub async fn wait(&mut self) -> io::Result<ExitStatus> {
            self.child.wait().await
        }

        pub async fn kill(&mut self) {
            _ = self.child.kill().await;
            // Waiting closes the guard's input.
            _ = self.guard.wait().await;
        }
    }
}

#[cfg(windows)]
mod platform {
    use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};

    use super::*;

    /// A job object, which Windows ends when our handle to it closes.
    pub struct Family(Box<dyn ChildWrapper>);

    impl Family {
        pub fn spawn(command: Command) -> Spawned {
            let mut child = CommandWrap::from(command).wrap(KillOnDrop).wrap(JobObject).spawn()?;
            let pipes = (piped(child.stdin())?, piped(child.stdout())?, piped(child.stderr())?);
            Ok((Family(child), pipes.0, pipes.1, pipes.2))
        }

        pub fn id(&self) -> Option<u32> {
            self.0.id()
        }

        pub async fn wait(&mut self) -> io::Result<ExitStatus> {
            self.0.inner_mut().wait().await
        }

        pub async fn kill(&mut self) {
            _ = Box::into_pin(self.0.kill()).await;
        }
    }
}
