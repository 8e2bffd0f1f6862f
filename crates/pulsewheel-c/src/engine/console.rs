//! The web console, once the host has started it.

use std::cell::RefCell;
use std::error::Error as _;
use std::ffi::{CStr, CString, c_char};
use std::net::{SocketAddr, ToSocketAddrs};
use std::{mem, process};

use pulsewheel::jobs::{JobEvent, Jobs};
use pulsewheel::pulse::pacing::Control;
use pulsewheel::pulse::profiler::Profiler;
use pulsewheel::pulse::sweeps::PlannedSweep;
use pulsewheel::{Host, Rate};
use pulsewheel_console::{ConsoleConfig, Error, HostLoop};

use super::problem::Problem;
use crate::abi::pw_status::*;

/// Each takes a descriptor, and a host that uses `select` has only 1,024.
const MOST_CONNECTIONS: u16 = 64;

#[derive(Default)]
pub(crate) struct Console(RefCell<Option<Started>>);

struct Started {
    console: pulsewheel_console::Console,
    url: CString,
    process: u32,
}

/// A child of `fork` has none of the threads that stopping the console would wait for.
impl Drop for Console {
    fn drop(&mut self) {
        mem::forget(self.0.get_mut().take_if(|it| it.process != process::id()));
    }
}

impl Console {
    /// Returns the address of the page, which lasts as long as this.
    pub(crate) fn start(
        &self,
        address: Option<&CStr>,
        token: Option<&CStr>,
        captures: Option<&CStr>,
    ) -> Result<*const c_char, Problem> {
        if self.is_running() {
            let (status, text) = (PW_DUPLICATE, "the console is running already".into());
            return Err(Problem { status, text });
        }
        let mut config = ConsoleConfig::default().max_connections(MOST_CONNECTIONS);
        if let Some(address) = address {
            config = config.address(resolve(&address.to_string_lossy())?);
        }
        if let Some(token) = token {
            config = config.token(token.to_string_lossy());
        }
        if let Some(folder) = captures {
            config = config.captures(&*folder.to_string_lossy());
        }
        let console = without_signals(|| pulsewheel_console::Console::start(config))?;
        let url = CString::new(console.url()).expect("a token has no NUL");
        let process = process::id();
        Ok(self
            .0
            .borrow_mut()
            .insert(Started {
                console,
                url,
                process,
            })
            .url
            .as_ptr())
    }

    pub(crate) fn is_running(&self) -> bool {
        self.0.borrow().is_some()
    }

    /// Only a host that asks what it owes can be frozen or sped up.
    pub(crate) fn offer_control(&self, control: impl FnOnce() -> Control) {
        if let Some(Started { console, .. }) = &mut *self.0.borrow_mut() {
            console.set_control(control());
        }
    }

    pub(crate) fn publish<H: Host<Event: JobEvent>>(
        &self,
        (host, jobs): (&mut H, &mut Jobs<H>),
        (profiler, rate, dropped): (&Profiler, Rate, u64),
        sweeps: &dyn Fn() -> Vec<PlannedSweep>,
    ) {
        if let Some(Started { console, .. }) = &mut *self.0.borrow_mut() {
            console.publish_host_loop(HostLoop {
                host,
                jobs,
                profiler,
                rate,
                dropped,
                sweeps,
            });
        }
    }
}

fn resolve(address: &str) -> Result<SocketAddr, Problem> {
    let found = address.trim().to_socket_addrs().map(|mut all| all.next());
    found.ok().flatten().ok_or_else(|| Problem {
        status: PW_OUT_OF_RANGE,
        text: format!(
            "the console needs a host and a port, such as \"127.0.0.1:7878\", not {address:?}"
        ),
    })
}

impl From<Error> for Problem {
    fn from(error: Error) -> Problem {
        let (status, text) = match error.source() {
            Some(cause) => (PW_SYSTEM, format!("{error}: {cause}")),
            None => (PW_OUT_OF_RANGE, error.to_string()),
        };
        Problem { status, text }
    }
}

/// A thread inherits its mask. The host's handlers were written for the game's thread alone.
#[cfg(unix)]
fn without_signals<T>(spawn: impl FnOnce() -> T) -> T {
    use std::mem::MaybeUninit;
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is filled before it is read.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
    }
    let spawned = spawn();
    // SAFETY: the first call filled it.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut()) };
    spawned
}

#[cfg(not(unix))]
fn without_signals<T>(spawn: impl FnOnce() -> T) -> T {
    spawn()
}
