use anyy_library::{Client, Shelf, Shelved, SkillName};
use rmcp::ErrorData;

use crate::server::failure;

const AFTER: &str = "after:";

/// Part of a listing. A cursor names the last skill given, so a change between two pages neither
/// repeats another skill nor skips one.
pub(crate) struct Page {
    pub(crate) skills: Vec<Shelved>,
    pub(crate) next: Option<String>,
}

impl Page {
    pub(crate) fn read(
        client: &Client,
        cursor: Option<&str>,
        size: usize,
        is_listed: fn(&Shelved) -> bool,
    ) -> Result<Self, ErrorData> {
        let after = cursor.map(|cursor| {
            let name = cursor.strip_prefix(AFTER).and_then(|it| it.parse::<SkillName>().ok());
            name.ok_or_else(|| ErrorData::invalid_params("this server gave no such cursor", None))
        });
        let after = after.transpose()?;
        let mut skills = client.send(Shelf::default()).map_err(failure)?;
        skills.retain(|it| is_listed(it) && Some(&it.name) > after.as_ref());
        let next = (skills.len() > size).then(|| format!("{AFTER}{}", skills[size - 1].name));
        skills.truncate(size);
        Ok(Self { skills, next })
    }
}
