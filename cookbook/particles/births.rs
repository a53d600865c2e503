//! Counts an emitter's births and deaths, a step at a time and never a particle at a time.

use std::collections::VecDeque;

use super::Emitter;

/// What one step does to an emitter's particles, which are kept oldest first.
pub(super) struct Turnover {
    /// How many of the oldest are surely dead.
    pub expired: u32,
    pub survivors: u32,
    /// How many are born in bursts, and the age of those at the end of the step.
    pub burst: u32,
    pub burst_age: f32,
    /// How many are born at the steady rate, and the age of the last of them.
    pub steady: u32,
    pub steady_age: f32,
}

#[derive(Default)]
pub(super) struct Births {
    /// How many are kept. Some may have died before the longest lifetime.
    pub kept: u32,
    /// How many were born before the oldest that is kept.
    pub serial: u32,
    now: f64,
    /// Seconds since it began emitting.
    running: f64,
    /// The part of a particle that the rate has not yet paid out.
    owed: f64,
    /// When each step's particles are all dead, and how many they are.
    batches: VecDeque<(f64, u32)>,
}

impl Births {
    /// Counts saturate, so that the caller can refuse too many.
    pub fn step(&mut self, emitter: &Emitter, dt: f64) -> Turnover {
        self.now += dt;
        let mut expired = 0;
        while let Some((_, count)) = self.batches.pop_front_if(|batch| batch.0 <= self.now) {
            expired += count;
        }
        self.serial = self.serial.wrapping_add(expired);
        let survivors = self.kept - expired;
        let mut turnover =
            Turnover { expired, survivors, burst: 0, burst_age: 0.0, steady: 0, steady_age: 0.0 };

        let longest = f64::from(emitter.lifetime[0].max(emitter.lifetime[1]));
        if emitter.emitting {
            self.count_steady(f64::from(emitter.rate), dt, longest, &mut turnover);
            self.count_bursts(emitter, dt, longest, &mut turnover);
        } else {
            (self.running, self.owed) = (0.0, 0.0);
        }
        let born = turnover.burst.saturating_add(turnover.steady);
        if born > 0 {
            self.batches.push_back((self.now + longest, born));
        }
        self.kept = survivors.saturating_add(born);
        turnover
    }

    fn count_steady(&mut self, rate: f64, dt: f64, longest: f64, turnover: &mut Turnover) {
        let due = self.owed + rate * dt;
        self.owed = due.fract();
        if due >= 1.0 {
            // After a long step, those that would be dead already are never born.
            turnover.steady = due.min(rate * longest + 1.0) as u32;
            turnover.steady_age = (self.owed / rate) as f32;
        }
    }

    fn count_bursts(&mut self, emitter: &Emitter, dt: f64, longest: f64, turnover: &mut Turnover) {
        let end = self.running + dt;
        let start = std::mem::replace(&mut self.running, end).max(end - longest);
        let mut latest = start;
        for burst in &emitter.bursts {
            let (first, every) = (f64::from(burst.time), burst.every.map(f64::from));
            let before = |time: f64| match every {
                Some(every) => ((time - first) / every).ceil().max(0.0),
                None => f64::from(first < time),
            };
            let times = before(end) - before(start);
            if times > 0.0 {
                turnover.burst =
                    turnover.burst.saturating_add((times * f64::from(burst.count)) as u32);
                latest = latest.max(first + (before(end) - 1.0) * every.unwrap_or(0.0));
            }
        }
        turnover.burst_age = (end - latest) as f32;
    }
}
