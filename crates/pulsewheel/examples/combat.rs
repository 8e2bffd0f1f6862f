//! A mage fights an orc: swings, casts, an interrupt, a stun, and a death that fizzles a spell.
//!
//! Run it with `cargo run -p pulsewheel --example combat`.

use pulsewheel::{Cancelled, Error, Event, Every, Fired, Host, Owner, Scheduler, Ticks, Timer};

/// The key of whatever an entity is casting, so that it casts one spell at a time.
const CASTING: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spell {
    Fireball,
    Daze,
    Ignite,
}

impl Spell {
    fn cast_time(self) -> Ticks {
        match self {
            Spell::Fireball => Ticks(6),
            Spell::Daze | Spell::Ignite => Ticks(1),
        }
    }
}

const MANA_PER_CAST: u32 = 10;

#[derive(Clone, Copy)]
enum Action {
    Swing,
    Lands(Spell),
    Burn,
    StunEnds,
}

impl Event for Action {}

struct Fight {
    scheduler: Scheduler<Action>,
    mage: Owner,
    orc: Owner,
    mana: u32,
    orc_health: u32,
    log: Vec<String>,
}

impl Host for Fight {
    type Event = Action;

    fn scheduler(&mut self) -> &mut Scheduler<Action> {
        &mut self.scheduler
    }
}

impl Fight {
    fn new() -> Result<Fight, Error> {
        let mut scheduler = Scheduler::new();
        let [mage, orc] = [1, 2].map(|key| scheduler.add_owner(key));
        let swing = Timer::after(Ticks(3)).owner(orc).target(mage);
        scheduler.repeat(swing, Every::delay(Ticks(4)), Action::Swing)?;
        Ok(Fight {
            scheduler,
            mage,
            orc,
            mana: 50,
            orc_health: 30,
            log: Vec::new(),
        })
    }

    fn say(&mut self, text: &str) {
        self.log.push(format!("{}: {text}", self.scheduler.now().0));
    }

    fn at_orc(&self, delay: Ticks) -> Timer {
        Timer::after(delay).owner(self.mage).target(self.orc)
    }

    fn cast(&mut self, spell: Spell) -> Result<(), Error> {
        let timer = self.at_orc(spell.cast_time()).key(CASTING).urgent();
        match self
            .scheduler
            .schedule(timer, Action::Lands(spell))
            .map_err(Error::from)
        {
            Ok(_) => {
                self.mana -= MANA_PER_CAST;
                self.say(&format!("the mage begins {spell:?}"));
            }
            Err(Error::Duplicate(_)) => self.say("the mage is already casting"),
            Err(other) => return Err(other),
        }
        Ok(())
    }

    fn handle(&mut self, fired: Fired<Action>) -> Result<(), Error> {
        match fired.event {
            Action::Swing => {
                self.say("the orc hits the mage");
                let is_cast = |action: &Action| matches!(action, Action::Lands(_));
                let lost = self.scheduler.cancel_owned(self.mage, is_cast)?;
                self.refund(lost, "is interrupted");
            }
            Action::Lands(Spell::Fireball) => self.hurt_orc(20, "Fireball hits the orc")?,
            Action::Lands(Spell::Daze) => {
                // Not the orc's own timer, or it would be frozen with the rest.
                self.scheduler
                    .schedule(self.at_orc(Ticks(10)), Action::StunEnds)?;
                self.scheduler.pause_owner(self.orc)?;
                self.say("the orc is stunned");
            }
            Action::Lands(Spell::Ignite) => {
                let twice = Every::rate(Ticks(5)).times(2);
                self.scheduler
                    .repeat(self.at_orc(Ticks(5)), twice, Action::Burn)?;
                self.say("the orc catches fire");
            }
            Action::Burn => self.hurt_orc(5, "the orc burns")?,
            Action::StunEnds => {
                self.scheduler.resume_owner(self.orc)?;
                self.say("the orc recovers");
            }
        }
        Ok(())
    }

    fn hurt_orc(&mut self, damage: u32, text: &str) -> Result<(), Error> {
        self.say(text);
        self.orc_health = self.orc_health.saturating_sub(damage);
        if self.orc_health == 0 {
            self.say("the orc dies");
            let lost = self.scheduler.remove_owner(self.orc)?;
            self.refund(lost, "fizzles");
        }
        Ok(())
    }

    fn refund(&mut self, lost: Vec<Cancelled<Action>>, why: &str) {
        for cancelled in lost {
            if let Action::Lands(spell) = cancelled.event {
                self.mana += MANA_PER_CAST;
                self.say(&format!("{spell:?} {why}"));
            }
        }
    }
}

fn main() -> Result<(), Error> {
    let mut fight = Fight::new()?;
    for tick in 0..25 {
        match tick {
            0 | 8 | 15 => fight.cast(Spell::Fireball)?,
            1 | 4 => fight.cast(Spell::Daze)?,
            6 => fight.cast(Spell::Ignite)?,
            _ => {}
        }
        fight.run_tick(|fight, fired| fight.handle(fired).expect("no timer outlives its entities"));
    }
    println!("{}", fight.log.join("\n"));

    assert_eq!(
        fight.log,
        [
            "0: the mage begins Fireball",
            "1: the mage is already casting",
            "3: the orc hits the mage",
            "3: Fireball is interrupted",
            "4: the mage begins Daze",
            "5: the orc is stunned",
            "6: the mage begins Ignite",
            "7: the orc catches fire",
            "8: the mage begins Fireball",
            "12: the orc burns",
            "14: Fireball hits the orc",
            "15: the mage begins Fireball",
            "15: the orc recovers",
            // The swing that was two ticks off at the stun is due now too, but was armed later.
            "17: the orc burns",
            "17: the orc dies",
            "17: Fireball fizzles",
        ]
    );
    assert_eq!((fight.mana, fight.scheduler.len()), (20, 0));
    Ok(())
}
