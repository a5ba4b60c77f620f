//! What is worth compiling, and when. Callers supply all times, so tests can simulate them.

mod agenda;
mod contest;
mod heat;
mod history;

pub use agenda::{Agenda, Outlook, Urgency};
pub use contest::{Contest, Lap, MAX_ENTRANTS, Standings};
pub use heat::{Advice, WARM};
pub use history::{History, MAX_VARIANTS, PHASE_LAUNCHES, lease, outlasts_tuning};
