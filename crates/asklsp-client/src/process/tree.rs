//! A process with all its descendants, tied to the life of this one.

use std::{io, process::ExitStatus};

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

pub(super) use self::platform::ProcessTree;

/// Our ends of a child's standard streams.
pub(super) struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

fn take_pipe<T>(pipe: &mut Option<T>) -> io::Result<T> {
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
for file in $(grep -lsF "ASKLSP_PROCESS_TREE=$1" /proc/[0-9]*/environ); do
  pid=${file#/proc/}
  kill -s KILL "${pid%/environ}"
done
kill -s KILL 0"#;

    pub struct ProcessTree {
        guard: Child,
        child: Child,
    }

    impl ProcessTree {
        pub fn spawn(mut command: Command) -> io::Result<(ProcessTree, Pipes)> {
            let mark = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
            let guard = spawn_guard(&mark)?;
            let group = guard.id().ok_or_else(|| io::Error::other("the guard process exited"))?;

            command.env("ASKLSP_PROCESS_TREE", mark);
            command.process_group(group as i32);
            command.kill_on_drop(true);
            let mut child = command.spawn()?;

            let pipes = Pipes {
                stdin: take_pipe(&mut child.stdin)?,
                stdout: take_pipe(&mut child.stdout)?,
                stderr: take_pipe(&mut child.stderr)?,
            };
            Ok((ProcessTree { guard, child }, pipes))
        }

        pub fn id(&self) -> Option<u32> {
            self.child.id()
        }

        pub async fn wait(&mut self) -> io::Result<ExitStatus> {
            self.child.wait().await
        }

        pub async fn kill(&mut self) {
            // An error leaves the child to the guard.
            _ = self.child.kill().await;
            // Waiting closes the guard's input.
            _ = self.guard.wait().await;
        }
    }

    fn spawn_guard(mark: &str) -> io::Result<Child> {
        Command::new("/bin/sh")
            .args(["-c", GUARD, "asklsp-guard", mark])
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .current_dir("/")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    }
}

#[cfg(windows)]
mod platform {
    use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};

    use super::*;

    /// A job object, which Windows ends when our handle to it closes.
    pub struct ProcessTree(Box<dyn ChildWrapper>);

    impl ProcessTree {
        pub fn spawn(command: Command) -> io::Result<(ProcessTree, Pipes)> {
            let mut child = CommandWrap::from(command).wrap(KillOnDrop).wrap(JobObject).spawn()?;

            let pipes = Pipes {
                stdin: take_pipe(child.stdin())?,
                stdout: take_pipe(child.stdout())?,
                stderr: take_pipe(child.stderr())?,
            };
            Ok((ProcessTree(child), pipes))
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
