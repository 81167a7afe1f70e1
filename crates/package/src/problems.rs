/// Everything found wrong with one input, in the order in which it was found.
#[derive(Debug)]
pub struct Problems<E> {
    pub first: E,
    pub others: Vec<E>,
}

impl<E> Problems<E> {
    /// Runs a check that pushes each problem it can carry on past, and returns one it cannot.
    pub(crate) fn gather<T>(check: impl FnOnce(&mut Vec<E>) -> Result<T, E>) -> Result<T, Self> {
        let mut found = Vec::new();
        match check(&mut found) {
            Ok(value) if found.is_empty() => return Ok(value),
            Ok(_) => {}
            Err(last) => found.push(last),
        }
        Err(Self { first: found.remove(0), others: found })
    }

    /// All of them, the first included.
    pub fn into_vec(mut self) -> Vec<E> {
        self.others.insert(0, self.first);
        self.others
    }
}
