//! The one result of every call.

use std::ffi::{CStr, c_char, c_int};

use pulsewheel::Error;

pub(crate) type Outcome<T = ()> = Result<T, pw_status>;

/// What a call came to. More may be added, so treat any but `PW_OK` as a failure.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[allow(missing_docs, reason = "each has its message")]
pub enum pw_status {
    PW_OK = 0,
    PW_NULL_ARGUMENT = 1,
    PW_NEGATIVE_DELAY = 2,
    PW_WRONG_THREAD = 3,
    PW_IN_CALLBACK = 4,
    PW_NOT_IN_CALLBACK = 5,
    PW_OUT_OF_RANGE = 6,
    PW_INVALID_ID = 7,
    PW_FINISHED = 8,
    PW_DEAD_OWNER = 9,
    PW_TARGET_WITHOUT_OWNER = 10,
    PW_TOO_FAR = 11,
    PW_ZERO_INTERVAL = 12,
    PW_NOT_REPEATING = 13,
    PW_DUPLICATE = 14,
    PW_NOT_FOUND = 15,
    PW_FULL = 16,
    PW_CLOSED = 17,
    PW_CORRUPT = 18,
    PW_INTERNAL = 19,
    PW_BAD_PARENT = 20,
    PW_STOPS_ITSELF = 21,
    PW_BAD_SAVE = 22,
    PW_SAVE_FAILED = 23,
    PW_NOT_EMPTY = 24,
    PW_UNSUPPORTED = 25,
    PW_SYSTEM = 26,
    PW_NO_SPAN = 27,
}

/// By number.
const MESSAGES: [&CStr; 28] = [
    c"success",
    c"a required pointer is null",
    c"a delay or an interval is negative",
    c"the scheduler belongs to another thread; use a mailbox",
    c"this cannot be done from inside that callback or destructor",
    c"no timer's callback is running",
    c"a setting, flag, name or number is out of range",
    c"the id is zeroed, or was not issued by this scheduler",
    c"the timer has already fired or been cancelled",
    c"the owner, target or tie has been removed",
    c"a timer with a target or a tie needs an owner",
    c"the deadline is after tick 2^63 - 1",
    c"a repeat, job or sweep needs an interval of at least 1",
    c"the timer does not repeat",
    c"the key or name is in use",
    c"nothing has that key or name",
    c"there is no room for another timer, kind, sweep, span or letter",
    c"the scheduler has been freed, or is being freed",
    c"an invariant of the scheduler does not hold",
    c"a bug in pulsewheel was caught; the scheduler can only be freed",
    c"that parent makes a cycle or a tree over 16 deep, or the owner is named",
    c"a timer cannot pause or hold its own owner, or one above it",
    c"the bytes cannot be restored; PW_LAST_PROBLEM says why",
    c"a payload could not be saved; PW_LAST_PROBLEM says which",
    c"the scheduler has timers or owners, which a restore would lose",
    c"this build of the library has no console",
    c"the system refused; PW_LAST_PROBLEM says what",
    c"no span is open that this code may end",
];

/// A sentence for a status. It is never null, and lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn pw_status_message(status: c_int) -> *const c_char {
    let message = usize::try_from(status)
        .ok()
        .and_then(|number| MESSAGES.get(number));
    message.unwrap_or(&c"unknown status").as_ptr()
}

impl pw_status {
    pub(crate) fn message(self) -> &'static CStr {
        MESSAGES[self as usize]
    }
}

impl From<Error> for pw_status {
    fn from(error: Error) -> pw_status {
        match error {
            Error::Inactive | Error::Stale => pw_status::PW_FINISHED,
            Error::Invalid => pw_status::PW_INVALID_ID,
            Error::DeadOwner => pw_status::PW_DEAD_OWNER,
            Error::TargetWithoutOwner => pw_status::PW_TARGET_WITHOUT_OWNER,
            Error::TooFar => pw_status::PW_TOO_FAR,
            Error::ZeroInterval => pw_status::PW_ZERO_INTERVAL,
            Error::NotRepeating => pw_status::PW_NOT_REPEATING,
            Error::Duplicate(_) => pw_status::PW_DUPLICATE,
            Error::BadParent => pw_status::PW_BAD_PARENT,
            Error::StopsItself => pw_status::PW_STOPS_ITSELF,
            Error::Full | Error::Exhausted => pw_status::PW_FULL,
            _ => pw_status::PW_OUT_OF_RANGE,
        }
    }
}
