//! Fixed updates, and where frames lie between them.

use vck::Clock;

#[test]
fn updates_come_at_a_fixed_rate_whatever_the_frames_do() {
    let mut random = fastrand::Rng::with_seed(7);
    for ups in [1, 30, 60, 144, 1000] {
        let (mut clock, mut updates) = (Clock::new(ups), 0);
        for frame in 0..2000 {
            clock.advance(random.f64() * 0.05);
            updates += clock.updates();
            let position = f64::from(updates) + f64::from(clock.alpha());
            assert!((position - clock.time() * f64::from(ups)).abs() < 1e-4);
            assert!((0.0..=1.0).contains(&clock.alpha()));
            assert_eq!(clock.frame(), frame);
        }
        assert_eq!(clock.step(), 1.0 / ups as f32);
    }
}

#[test]
fn thirty_updates_fall_on_every_second_frame_of_sixty_for_an_hour() {
    let mut clock = Clock::new(30);
    for frame in 0..60 * 3600 {
        clock.advance(1.0 / 60.0);
        assert_eq!(clock.updates(), frame % 2, "in frame {frame}");
        assert!((clock.alpha() - [0.5, 0.0][frame as usize % 2]).abs() < 1e-4);
    }
}

#[test]
fn a_stall_is_caught_up_by_a_quarter_of_a_second_at_most() {
    let mut clock = Clock::new(40);
    for (dt, counted, updates) in [
        (100.0, 0.25, 10),
        (f64::INFINITY, 0.25, 10),
        (-1.0, 0.0, 0),
        (f64::NAN, 0.0, 0),
        (0.025, 0.025, 1),
    ] {
        clock.advance(dt);
        assert_eq!((clock.dt(), clock.updates()), (counted, updates), "after {dt}");
    }
}
