//! Which signals ask a long-lived process to end.

use tokio::signal::unix::SignalKind;

/// Ctrl-C, `kill`, and a hangup unless the process is meant to outlive one.
pub fn ending_signals() -> impl Iterator<Item = SignalKind> {
    let hangup = Some(SignalKind::hangup()).filter(|&kind| !is_ignored(kind));
    [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup)
}

/// Whether this process was started deaf to a signal, as `nohup` does. Only Linux says.
fn is_ignored(kind: SignalKind) -> bool {
    let status = fs_err::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|it| u128::from_str_radix(it.trim(), 16).ok());
    mask.is_some_and(|it| (it >> (kind.as_raw_value() - 1)) & 1 == 1)
}
