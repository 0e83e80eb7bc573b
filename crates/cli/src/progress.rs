use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::ProgressBar;

/// Does some work. If it passes a second and stderr is a terminal, a spinner shows meanwhile.
pub fn while_working<T>(work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (spinner, mut wait) = (ProgressBar::new_spinner(), Duration::from_secs(1));
            while finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                spinner.set_message(format!("checking, {} s", spinner.elapsed().as_secs()));
                spinner.tick();
                wait = Duration::from_millis(100);
            }
            spinner.finish_and_clear();
        });
        let _ends_the_spinner = working;
        work()
    })
}
