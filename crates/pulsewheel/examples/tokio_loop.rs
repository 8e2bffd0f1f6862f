//! The pulse loop on tokio: `poll` says how long to wait, and the runtime does the waiting.

use std::error::Error;

use pulsewheel::pulse::{PulseConfig, PulseLoop};
use pulsewheel::{Rate, Scheduler, Ticks};

fn main() -> Result<(), Box<dyn Error>> {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?
        .block_on(serve())
}

async fn serve() -> Result<(), Box<dyn Error>> {
    let config = PulseConfig::default().rate(Rate::new(20)?);
    let mut server = PulseLoop::new(
        config,
        |scheduler| scheduler,
        |_: &mut Scheduler<&str>, fired, context| {
            println!("tick {}: {}", fired.due, fired.event);
            if fired.event == "quit" {
                context.control().stop();
            }
        },
    )?;

    // A connection's task, which talks to the game through the mailbox.
    let sender = server.context().mailbox().sender();
    let player = tokio::spawn(async move {
        for command in ["look", "north", "quit"] {
            sender.schedule(Ticks(2), command)?.await?;
        }
        Ok::<(), Box<dyn Error + Send + Sync>>(())
    });

    // A pulse blocks this thread, so on a busy runtime give the loop a thread of its own.
    while let Some(wait) = server.poll() {
        tokio::time::sleep(wait).await;
    }

    assert!(player.await?.is_ok());
    assert_eq!(server.context().mailbox().totals().applied, 3);
    println!("{}", server.context().pacer().totals());
    Ok(())
}
