//! Conversations: tool selection, admission, the model loop and self-review.
//!
//! Depends on `anyy-library`.
