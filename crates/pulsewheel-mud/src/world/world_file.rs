//! The world file: the name and size of each area.

use std::collections::HashSet;

use anyhow::Result;
use pulsewheel_toml::TomlFile;
use serde::Deserialize;
use toml::Spanned;

use super::atlas::{AreaPlan, Atlas};
use super::content::THEMES;
use crate::text;

const MOST_AREAS: usize = 20_000;
/// Of rooms, of mobs and of objects, each.
const MOST_IN_ALL: u64 = 5_000_000;
const MOST_FOR_A_ROOM: u64 = 1_000;
const LONGEST_NAME: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WorldFile {
    #[serde(default)]
    area: Vec<Spanned<AreaPlan>>,
}

impl Atlas {
    pub(crate) fn read(file: &TomlFile) -> Result<Atlas> {
        let plans = file.parse::<WorldFile>()?.area;
        if !(1..=MOST_AREAS).contains(&plans.len()) {
            let count = plans.len();
            return Err(file.error(
                0,
                format!("a world has 1 to {MOST_AREAS} [[area]] tables, and this has {count}"),
            ));
        }
        let (mut names, mut totals) = (HashSet::new(), [0; 3]);
        for plan in &plans {
            let checked = plan.get_ref().check(&mut names, &mut totals);
            checked.map_err(|cause| file.error(plan.span().start, cause))?;
        }
        let mut atlas = Atlas::default();
        for (plan, in_turn) in plans
            .into_iter()
            .map(Spanned::into_inner)
            .zip(THEMES.iter().cycle())
        {
            atlas.add_area(plan.theme.unwrap_or(in_turn), plan);
        }
        Ok(atlas)
    }
}

impl AreaPlan {
    fn check<'a>(
        &'a self,
        names: &mut HashSet<&'a str>,
        totals: &mut [u64; 3],
    ) -> Result<(), String> {
        let name = &self.name;
        if name.trim().is_empty()
            || name.chars().count() > LONGEST_NAME
            || text::plain(name) != *name
        {
            return Err(format!(
                "an area's name is 1 to {LONGEST_NAME} printable characters"
            ));
        }
        if !names.insert(name) {
            return Err(format!("there is already an area named {name:?}"));
        }
        if self.rooms == 0 {
            return Err(format!("{name:?} needs at least one room"));
        }
        let counts = [
            ("rooms", self.rooms),
            ("mobs", self.mobs),
            ("objects", self.objects),
        ];
        for ((what, count), total) in counts.into_iter().zip(totals) {
            *total += u64::from(count);
            if *total > MOST_IN_ALL {
                return Err(format!(
                    "{name:?} takes the world past its limit of {MOST_IN_ALL} {what}"
                ));
            }
            if u64::from(count) > MOST_FOR_A_ROOM * u64::from(self.rooms) {
                return Err(format!(
                    "{name:?} has over {MOST_FOR_A_ROOM} {what} for each room"
                ));
            }
        }
        Ok(())
    }
}
