//! The console's end of one loop.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use pulsewheel::pulse::pacing::Control;
use tokio::sync::mpsc;

use crate::board::{Board, Status};
use crate::game::{self, Crowd, Publisher, Request, Settings};
use crate::lock;

pub(crate) struct Watched {
    pub(crate) name: Option<Arc<str>>,
    /// Tells it from an earlier loop of the same name. The unnamed one has 0.
    pub(crate) serial: u64,
    /// Whether a scrape of the whole console has its kinds, jobs and spans. It is fixed for life, so
    /// that series do not come and go with other loops.
    pub(crate) is_detailed: bool,
    pub(crate) has_watchdog: AtomicBool,
    pub(crate) requests: mpsc::Sender<Request>,
    control: Arc<OnceLock<Control>>,
    board: Mutex<Board>,
}

impl Watched {
    pub(super) fn connect(
        settings: &Settings,
        named: Option<(&Arc<str>, &Arc<Crowd>)>,
    ) -> (Publisher, Watched) {
        let (name, crowd) = named.unzip();
        let (publisher, link) = game::connect(settings, crowd.cloned());
        let board = Board::new(settings, name.map(|it| &**it), crowd.cloned(), link.updates);
        let watched = Watched {
            name: name.cloned(),
            serial: 0,
            is_detailed: true,
            has_watchdog: false.into(),
            requests: link.requests,
            control: link.control,
            board: Mutex::new(board),
        };
        (publisher, watched)
    }

    /// With all that the game has published so far.
    pub(crate) fn board(&self) -> MutexGuard<'_, Board> {
        let mut board = lock(&self.board);
        board.catch_up();
        board
    }

    pub(crate) fn control(&self) -> Option<&Control> {
        self.control.get()
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.control().is_some_and(Control::is_stopped)
    }

    pub(crate) fn status(&self) -> Status {
        self.board().status(self.control())
    }
}
