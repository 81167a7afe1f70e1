//! The Gateway, as the CLI meets it. That every other command works through one is shown by
//! running all the tests with `ANYY_TEST_GATEWAY` set.

mod crowd;
mod interruptions;
mod lifetime;
mod reload;
mod transport;
