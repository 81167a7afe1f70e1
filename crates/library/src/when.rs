//! Times as people type them.

use anyy_store::Time;
use jiff::civil::{Date, DateTime};
use jiff::{Span, Timestamp, ZonedDateTime};

use crate::{Error, Result};

/// Which instant a bare date stands for, or a local time in whole seconds.
#[derive(Clone, Copy, Debug)]
pub enum DayEdge {
    Start,
    End,
}

/// Reads RFC 3339, a date and time in the zone of `now`, a date, or a span such as `3 days ago`.
pub fn parse_time(text: &str, now: &ZonedDateTime, edge: DayEdge) -> Result<Time> {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let local = |time: DateTime| time.to_zoned_datetime(now.time_zone().clone()).ok();
    let day = |date: Date| match edge {
        DayEdge::Start => local(date.into())?.start_of_day().ok(),
        DayEdge::End => local(date.into())?.end_of_day().ok(),
    };
    // Times are shown in whole seconds, and one that is copied must take in its own operation.
    let second = |time: DateTime| match edge {
        DayEdge::End if !words.contains(['.', ',']) => {
            local(time.with().subsec_nanosecond(999_999_999).build().ok()?)
        }
        _ => local(time),
    };
    let zoned = match words.to_lowercase().as_str() {
        "now" => Some(now.clone()),
        "today" => day(now.date()),
        "yesterday" => now.date().yesterday().ok().and_then(day),
        span if span.ends_with(" ago") => {
            span.parse::<Span>().ok().and_then(|span| now.checked_add(span).ok())
        }
        _ => match (words.parse::<Timestamp>(), words.contains([' ', 'T', 't'])) {
            (Ok(timestamp), _) => return Ok(timestamp.into()),
            // These parsers would drop a named zone.
            _ if words.contains('[') => None,
            (_, true) => words.parse().ok().and_then(second),
            (_, false) => words.parse().ok().and_then(day),
        },
    };
    zoned.map(|zoned| zoned.timestamp().into()).ok_or_else(|| Error::BadTime(text.to_owned()))
}

#[cfg(test)]
mod tests {
    use jiff::tz::{TimeZone, offset};

    use super::*;

    fn parse(text: &str, edge: DayEdge) -> Option<String> {
        let now = "2027-03-10T12:00:00Z".parse::<Timestamp>().unwrap();
        let now = now.to_zoned_datetime(TimeZone::fixed(offset(2)));
        parse_time(text, &now, edge).ok().map(|time| time.to_string())
    }

    #[test]
    fn each_way_of_writing_a_time_is_read_in_the_users_zone() {
        for (text, expected) in [
            ("2027-01-31T13:00:00Z", "2027-01-31T13:00:00.000000Z"),
            ("2027-01-31 13:00:00-05:00", "2027-01-31T18:00:00.000000Z"),
            (" 2027-01-31  14:00 ", "2027-01-31T12:00:00.999999Z"),
            ("2027-01-31 14:00:00.25", "2027-01-31T12:00:00.250000Z"),
            ("2027-01-31", "2027-01-31T21:59:59.999999Z"),
            ("3 Days ago", "2027-03-07T12:00:00.000000Z"),
            ("1 month ago", "2027-02-10T12:00:00.000000Z"),
            ("yesterday", "2027-03-09T21:59:59.999999Z"),
        ] {
            assert_eq!(parse(text, DayEdge::End).as_deref(), Some(expected), "{text}");
        }
        assert_eq!(parse("2027-01-31", DayEdge::Start).unwrap(), "2027-01-30T22:00:00.000000Z");
    }

    #[test]
    fn an_ambiguous_or_impossible_time_is_refused() {
        for text in
            ["01/02/2027", "3 days", "2027-02-30", "", "soon", "2027-01-31T14:00[Asia/Tokyo]"]
        {
            assert_eq!(parse(text, DayEdge::End), None, "{text}");
        }
    }
}
