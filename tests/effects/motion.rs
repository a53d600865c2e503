//! Births, deaths and paths, read back and held against their equations.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::particles::{
    Burst, Emitter, MAX_PARTICLES, Particle, Particles, PlacedEmitter, Shape,
};
use vck_harness::assert_error;

use crate::room::assert_near;

pub struct Lab {
    pub gpu: Gpu,
    pub particles: Particles,
}

impl Lab {
    pub fn new() -> Result<Self> {
        let gpu = vck_harness::gpu()?;
        Ok(Self { particles: Particles::new(&gpu)?, gpu })
    }

    pub fn step(&mut self, steps: u32, dt: f32, emitters: &[PlacedEmitter<'_>]) -> Result<()> {
        self.gpu.run(|commands| {
            (0..steps).try_for_each(|_| self.particles.step(commands, dt, emitters))
        })
    }

    fn living(&self, id: u64) -> Result<Vec<Particle>> {
        let kept = self.gpu.run(|commands| self.particles.read(commands, id))?;
        Ok(kept.wait()?.iter().filter(|it| it.age < it.lifetime).copied().collect())
    }

    /// The living, after one emitter has run from the start at the origin.
    fn run(&mut self, steps: u32, dt: f32, emitter: &Emitter) -> Result<Vec<Particle>> {
        self.particles.clear();
        self.step(steps, dt, &[emitter.at(0, Vec3::ZERO)])?;
        self.living(0)
    }
}

/// One burst of particles that stay where they are born, for ten seconds.
pub fn still(count: u32) -> Emitter {
    let bursts = vec![Burst::once(count)];
    Emitter { rate: 0.0, bursts, speed: [0.0; 2], lifetime: [10.0; 2], ..Emitter::default() }
}

#[test]
fn paths_match_their_equation_at_any_step() -> Result<()> {
    let (mut lab, gravity, start) = (Lab::new()?, vec3(1.0, -9.8, 0.0), vec3(0.0, 3.0, 4.0));
    for (drag, steps) in [(0.0, 1), (0.0, 64), (2.0, 1), (2.0, 64)] {
        let emitter = Emitter {
            rate: 50.0,
            direction: start,
            spread: 0.0,
            speed: [5.0; 2],
            gravity,
            drag,
            ..still(0)
        };
        let living = lab.run(steps, 1.0 / steps as f32, &emitter)?;
        assert_eq!(living.len(), 50);
        for (at, particle) in living.iter().enumerate() {
            let t = 1.0 - (at + 1) as f32 / 50.0;
            let (position, velocity) = if drag == 0.0 {
                (start * t + gravity * t * t / 2.0, start + gravity * t)
            } else {
                let (terminal, left) = (gravity / drag, (-drag * t).exp());
                (
                    terminal * t + (start - terminal) * (1.0 - left) / drag,
                    terminal + (start - terminal) * left,
                )
            };
            assert_near(particle.age, t, 1e-5);
            assert_near(particle.position.distance(position), 0.0, 1e-3);
            assert_near(particle.velocity.distance(velocity), 0.0, 1e-3);
        }
    }
    Ok(())
}

#[test]
fn rates_and_bursts_keep_count_and_all_die_in_the_end() -> Result<()> {
    let mut lab = Lab::new()?;
    assert_eq!(lab.run(32, 1.0 / 16.0, &Emitter { rate: 2.5, ..still(0) })?.len(), 5);
    let bursts = vec![Burst { time: 0.25, count: 10, every: Some(0.5) }, Burst::once(1)];
    for (steps, count) in [(2, 1), (3, 11), (7, 21), (16, 41)] {
        assert_eq!(
            lab.run(steps, 0.125, &Emitter { bursts: bursts.clone(), ..still(0) })?.len(),
            count
        );
    }

    let mut emitter = Emitter { rate: 800.0, lifetime: [0.5, 1.5], ..still(0) };
    assert_near(lab.run(24, 0.125, &emitter)?.len() as f32, 800.0, 40.0);
    assert_eq!(lab.particles.len(), 1200);
    emitter.emitting = false;
    lab.step(12, 0.125, &[emitter.at(0, Vec3::ZERO)])?;
    assert!(lab.particles.is_empty() && lab.living(0)?.is_empty());
    emitter.emitting = true;
    assert_near(lab.run(1, 1e5, &emitter)?.len() as f32, 800.0, 40.0);
    Ok(())
}

#[test]
fn shapes_and_cones_are_filled_evenly() -> Result<()> {
    let mut lab = Lab::new()?;
    // Each measure is spread evenly from 0 to 1.
    type Measure = fn(Vec3) -> f32;
    let cases: [(Shape, Measure); 4] = [
        (Shape::Sphere(2.0), |it| (it.length() / 2.0).powi(3)),
        (Shape::Box(vec3(1.0, 2.0, 3.0)), |it| {
            (it / vec3(1.0, 2.0, 3.0)).abs().max_element().powi(3)
        }),
        (Shape::Disc(2.0), |it| it.length_squared() / 4.0 + it.y.abs() * 1e3),
        (Shape::Ring(2.0), |it| {
            it.z.atan2(it.x).abs() / std::f32::consts::PI
                + ((it.length() - 2.0).abs() * 100.0).floor()
        }),
    ];
    let assert_even = |values: Vec<f32>| {
        assert!(values.iter().all(|it| (-0.01..1.01).contains(it)));
        for bound in [0.25, 0.5, 0.75] {
            assert_near(
                values.iter().filter(|&&it| it < bound).count() as f32 / 4000.0,
                bound,
                0.03,
            );
        }
    };
    for (shape, measure) in cases {
        assert_even(
            lab.run(1, 0.1, &Emitter { shape, ..still(4000) })?
                .iter()
                .map(|it| measure(it.position))
                .collect(),
        );
    }
    let emitter = Emitter { spread: 1.0, speed: [1.0, 2.0], ..still(4000) };
    let transform = Mat4::from_rotation_z(-90f32.to_radians());
    lab.step(1, 0.1, &[PlacedEmitter { id: 1, emitter: &emitter, transform }])?;
    let living = lab.living(1)?;
    assert_even(
        living.iter().map(|it| (1.0 - it.velocity.normalize().x) / (1.0 - 1f32.cos())).collect(),
    );
    assert_even(living.iter().map(|it| it.velocity.length() - 1.0).collect());
    Ok(())
}

#[test]
fn a_moving_emitter_leaves_an_even_trail() -> Result<()> {
    let (mut lab, emitter) = (Lab::new()?, Emitter { rate: 8.0, ..still(0) });
    for x in [0.0, 8.0] {
        lab.step(1, 1.0, &[emitter.at(0, Vec3::X * x)])?;
    }
    for (at, particle) in lab.living(0)?.iter().enumerate() {
        assert_near(particle.position.x, at.saturating_sub(7) as f32, 1e-4);
    }
    Ok(())
}

#[test]
fn a_run_repeats_exactly_whatever_other_emitters_do() -> Result<()> {
    let emitter =
        Emitter { rate: 500.0, lifetime: [0.2, 0.6], turbulence: 4.0, ..Emitter::default() };
    let mut lab = Lab::new()?;
    let alone = lab.run(20, 0.05, &emitter)?;
    assert!(alone != lab.run(20, 0.05, &Emitter { seed: 1, ..emitter.clone() })?);
    let calm = lab.run(20, 0.05, &Emitter { turbulence: 0.0, ..emitter.clone() })?;
    assert!(alone[0].age == calm[0].age && alone[0].position.distance(calm[0].position) > 0.01);

    let (mut lab, crowd) = (Lab::new()?, still(5000));
    let (ours, other) = (emitter.at(0, Vec3::ZERO), crowd.at(1, Vec3::X));
    lab.step(10, 0.05, &[ours])?;
    lab.step(5, 0.05, &[other, ours])?;
    lab.step(1, 0.0, &[ours])?;
    lab.step(5, 0.05, &[ours])?;
    assert!(alone == lab.living(0)?);
    Ok(())
}

#[test]
fn mistakes_are_named_and_dropped_commands_start_it_over() -> Result<()> {
    let (mut lab, fine) = (Lab::new()?, still(3));
    for (emitter, word) in [
        (Emitter { rate: -1.0, ..still(0) }, "`rate`"),
        (Emitter { colors: Vec::new(), ..still(0) }, "`colors`"),
        (Emitter { gravity: Vec3::NAN, ..still(0) }, "`gravity`"),
        (Emitter { rate: 1e30, ..still(1) }, "4194304"),
        (still(MAX_PARTICLES + 1), "4194304"),
    ] {
        assert_error(lab.step(1, 0.1, &[emitter.at(77, Vec3::ZERO)]), &[word, "77"]);
    }
    assert_error(lab.step(1, 0.1, &[fine.at(0, Vec3::ZERO); 2]), &["two emitters"]);
    lab.particles.step(&mut lab.gpu.commands()?, 0.5, &[fine.at(0, Vec3::X)])?;
    lab.step(1, 0.25, &[fine.at(0, Vec3::X)])?;
    assert_eq!(
        lab.living(0)?,
        [Particle { position: Vec3::X, age: 0.25, velocity: Vec3::ZERO, lifetime: 10.0 }; 3]
    );
    Ok(())
}
