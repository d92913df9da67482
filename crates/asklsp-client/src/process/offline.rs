//! Keeps a child off the network, with seccomp. Landlock would stop only TCP.

use std::{collections::BTreeMap, env::consts::ARCH, io};

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, TargetArch,
};

/// The kinds of socket that stay on this machine.
const LOCAL_DOMAINS: [i32; 2] = [libc::AF_UNIX, libc::AF_NETLINK];

/// Binds this thread and its children for good, where the kernel can.
pub(super) fn restrict_this_thread() -> io::Result<()> {
    let Ok(processor) = TargetArch::try_from(ARCH) else { return Ok(()) };
    let filter = filter_for(processor).map_err(io::Error::other)?;

    if let Err(error) = seccompiler::apply_filter(&filter) {
        tracing::warn!("this kernel cannot keep a server off the network: {error}");
    }
    Ok(())
}

fn filter_for(processor: TargetArch) -> Result<BpfProgram, BackendError> {
    let is_not = |domain: i32| {
        SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, domain as u64)
    };
    let is_not_local = LOCAL_DOMAINS.into_iter().map(is_not).collect::<Result<_, _>>()?;

    let refused = BTreeMap::from([
        (libc::SYS_socket, vec![SeccompRule::new(is_not_local)?]),
        // It can make a socket with no system call.
        (libc::SYS_io_uring_setup, Vec::new()),
    ]);
    let refusal = SeccompAction::Errno(libc::EACCES as u32);
    SeccompFilter::new(refused, SeccompAction::Allow, refusal, processor)?.try_into()
}
