//! Reading a panic that has been caught.

use std::any::Any;

pub(crate) fn panic_message(payload: Box<dyn Any + Send>) -> String {
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload
            .downcast_ref::<&str>()
            .map_or("(no message)", |text| text)
            .to_owned(),
    }
}
