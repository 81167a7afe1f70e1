use serde_json::{Map, Value};
use serde_saphyr::{MergeKeyPolicy, Options};

use super::{Block, DESCRIPTION, Frontmatter, NAME, read_fields};

impl Frontmatter {
    /// Every key of `skill_md`, from which this was parsed, as YAML 1.2 reads it. Where that fails,
    /// the top-level keys are given as text. `name` and `description` are always text.
    pub fn to_json(&self, skill_md: &[u8]) -> Map<String, Value> {
        let mut options = Options::default();
        options.strict_booleans = true;
        options.allow_numeric_underscores = false;
        options.merge_keys = MergeKeyPolicy::AsOrdinary;
        options.with_snippet = false;
        let strict = Block::find(skill_md)
            .ok()
            .and_then(|block| serde_saphyr::from_str_with_options(&block.text, options).ok());
        let mut keys = match strict {
            Some(Value::Object(keys)) if keys.contains_key(DESCRIPTION) => keys,
            _ => {
                let fields = read_fields(skill_md, &mut Vec::new()).unwrap_or_default();
                fields.iter().filter_map(|it| Some((it.key.clone(), it.text()?.into()))).collect()
            }
        };
        keys.insert(NAME.into(), self.name.as_str().into());
        if !keys.get(DESCRIPTION).is_some_and(Value::is_string) {
            keys.insert(DESCRIPTION.into(), self.description.as_str().into());
        }
        keys
    }
}
