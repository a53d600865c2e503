//! The living room.

use anyhow::Result;
use vck::prelude::*;
use vck_harness::{Runner, golden};

use crate::{color_at, picture};

#[test]
fn the_sun_and_the_lamps_light_the_room() -> Result<()> {
    let Some(picture) = picture(&mut Runner::example("room")?.frames(1))? else { return Ok(()) };
    let view = look_at(vec3(1.55, 1.2, 2.2), vec3(-0.55, 0.97, -1.7), Vec3::Y);
    let at = |x, y, z| color_at(&picture, view, 43.0, vec3(x, y, z));

    // The top of the window throws an edge across the far wall, 1.3 up where x is 0 and 0.95 at 0.9.
    let (sunny, shaded) = (at(0.0, 1.12, -2.4), at(0.9, 1.16, -2.4));
    assert!(sunny.y > shaded.y + 30.0, "the wall is {sunny} in the sun and {shaded} out of it");
    // Over the floor lamp, light leaves the shade in a cone.
    let (inside, outside) = (at(1.68, 2.15, -2.4), at(1.15, 2.0, -2.4));
    assert!(inside.x > outside.x + 20.0, "the wall is {inside} in the cone and {outside} beside");
    // Only bounced light reaches the wall under the window, and the sunlit floor warms it.
    let bounced = at(-2.6, 0.35, -0.3);
    assert!(bounced.z > 40.0 && bounced.x > bounced.z + 15.0, "under the window it is {bounced}");
    golden("room", &picture)
}
