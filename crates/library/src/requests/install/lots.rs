//! Putting checked packages into a transaction, several at a time.

use anyy_package::Package;
use anyy_store::{Action, Kind};

use super::checked::Checked;
use crate::change::{Put, Target, TargetRevision, Transaction};
use crate::checkout::Checkout;
use crate::{Result, source};

/// Small packages are stored and staged together, up to this much content.
const LOT_BYTES: u64 = 2 << 20;

/// A package that is about to take the place of `old`.
struct Ready<'a> {
    checked: Checked<'a>,
    package: Package,
    action: Action,
    old: Checkout,
}

pub(crate) fn install_all(
    transaction: &mut Transaction<'_>,
    packages: Vec<Checked<'_>>,
    force: bool,
) -> Result<()> {
    let (client, total) = (transaction.client, packages.len());
    let (mut lot, mut lot_bytes) = (vec![], 0);
    for (done, mut checked) in packages.into_iter().enumerate() {
        client.progress("Installing", done, total);
        let (action, old) = checked.decide(client, transaction.store(), force)?;
        let bytes = checked.tree.size() + old.tree.size();
        // The outcome lists the skills in the order in which they were given.
        if action.is_none() || lot_bytes + bytes > LOT_BYTES {
            put_lot(transaction, &std::mem::take(&mut lot))?;
            lot_bytes = 0;
        }
        let notices = checked.take_notices(client, transaction.store(), action, &old)?;
        transaction.outcome.notices.extend(notices);
        match action {
            Some(action) => {
                lot.push(Ready { package: checked.take_package(client)?, checked, action, old });
            }
            None => transaction.unchanged(&checked.name)?,
        }
        lot_bytes += bytes;
    }
    put_lot(transaction, &lot)
}

fn put_lot(transaction: &mut Transaction<'_>, lot: &[Ready<'_>]) -> Result<()> {
    let puts = lot.iter().map(|ready| ready.to_put(transaction)).collect::<Result<_>>()?;
    transaction.put_all(puts)
}

impl Ready<'_> {
    fn to_put(&self, transaction: &Transaction<'_>) -> Result<Put<'_>> {
        let Self { checked, package, action, old } = self;
        let revision = match transaction.state(&checked.name)?.revision {
            Some(current) if *action == Action::Reset => TargetRevision::Stored(current),
            _ => {
                let origin = source::origin(checked.path, Some(checked.sha256));
                TargetRevision::New(Kind::Install, Some(origin))
            }
        };
        let bytes = package.files.iter().map(|(path, file)| (path, &file.bytes[..])).collect();
        let (tree, frontmatter) = (checked.tree.clone(), &package.frontmatter);
        let target = Target { tree, frontmatter, bytes, revision };
        Ok(Put { name: &checked.name, action: *action, old, target })
    }
}
