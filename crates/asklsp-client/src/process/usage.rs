//! What processes use of the machine.

use std::{collections::HashMap, time::Duration};

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// How much of something a process uses.
#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    /// By itself.
    pub own: u64,
    /// With all that it started.
    pub with_descendants: u64,
}

/// In resident bytes, by the process's id.
pub fn memory_of_processes() -> HashMap<u32, Usage> {
    measure_all(ProcessRefreshKind::nothing().with_memory(), Process::memory)
}

/// What a process and its descendants have used so far.
pub(crate) fn processor_time(pid: u32) -> Duration {
    let wanted = ProcessRefreshKind::nothing().with_cpu();
    let usage = measure_all(wanted, Process::accumulated_cpu_time);
    Duration::from_millis(usage.get(&pid).map_or(0, |usage| usage.with_descendants))
}

/// It is empty on a system where nothing can be measured.
fn measure_all(wanted: ProcessRefreshKind, measure: fn(&Process) -> u64) -> HashMap<u32, Usage> {
    let Ok(mut system) = System::new() else { return HashMap::new() };
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted.without_tasks());
    let processes = system.processes();

    let mut usage = HashMap::<u32, Usage>::new();
    for (pid, process) in processes {
        usage.entry(pid.as_u32()).or_default().own = measure(process);

        let ancestors = std::iter::successors(Some(*pid), |pid| processes.get(pid)?.parent());
        // An id that was used again could make a loop.
        for ancestor in ancestors.take(processes.len()) {
            usage.entry(ancestor.as_u32()).or_default().with_descendants += measure(process);
        }
    }
    usage
}
