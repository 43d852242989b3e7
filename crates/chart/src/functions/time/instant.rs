//! Go's `time.Time` and `time.Location`.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::{Date, date};
use jiff::tz::TimeZone;

use super::duration::{Duration, SECOND};

const DAY: i64 = 86_400;
/// The calendar repeats every 400 years, which carries dates past the year 9999, where `jiff` ends.
const DAYS_PER_CYCLE: i64 = 146_097;
const EPOCH: Date = date(1970, 1, 1);
/// Go's zero time, the first second of the year 1.
const ZERO: i64 = -62_135_596_800;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Zone {
    Utc,
    Local,
    Named(TimeZone),
    Fixed { name: Arc<str>, offset: i32 },
}

/// What a zone's clocks show at some instant.
pub(super) struct Offset {
    pub(super) seconds: i32,
    pub(super) abbreviation: String,
    pub(super) is_summer: bool,
}

impl Zone {
    /// The zone of that name, which unlike in `jiff` must have the right case.
    pub(super) fn find(name: &str) -> Option<Self> {
        match name {
            "" | "UTC" => Some(Self::Utc),
            "Local" => Some(Self::Local),
            _ => TimeZone::get(name).ok().filter(|zone| zone.iana_name() == Some(name)).map(Self::Named),
        }
    }

    /// A zone that always has the offset that the local one has now.
    pub(crate) fn like_local(name: &str) -> Self {
        Self::Fixed { name: name.into(), offset: Self::Local.offset_at(Timestamp::now().as_second()).seconds }
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Self::Utc => "UTC",
            Self::Local => "Local",
            Self::Named(zone) => zone.iana_name().unwrap_or_default(),
            Self::Fixed { name, .. } => name,
        }
    }

    pub(super) fn offset_at(&self, unix: i64) -> Offset {
        let fixed = |seconds| Offset { seconds, abbreviation: self.name().to_owned(), is_summer: false };
        let zone = match self {
            Self::Utc => return fixed(0),
            Self::Fixed { offset, .. } => return fixed(*offset),
            Self::Local => &TimeZone::try_system().unwrap_or(TimeZone::UTC),
            Self::Named(zone) => zone,
        };
        let cycle = DAYS_PER_CYCLE * DAY;
        let within_range = if unix > 2 * cycle { cycle + unix % cycle } else { unix };
        let info = zone.to_offset_info(Timestamp::from_second(within_range).unwrap_or(Timestamp::MIN));
        Offset {
            seconds: info.offset().seconds(),
            abbreviation: info.abbreviation().to_owned(),
            is_summer: info.dst().is_dst(),
        }
    }
}

/// An instant, and the zone in which it is shown.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Time {
    pub(super) unix: i64,
    pub(super) nanosecond: i64,
    pub(super) zone: Zone,
    /// The process's age when `now` made this time, which Go prints after it.
    pub(super) monotonic: Option<Duration>,
}

/// A reading of calendar and clock. Going to a [`Time`], fields may be out of range: month 13 is next January.
#[derive(Clone, Copy, Default)]
pub(super) struct Civil {
    pub(super) year: i64,
    pub(super) month: i64,
    pub(super) day: i64,
    pub(super) hour: i64,
    pub(super) minute: i64,
    pub(super) second: i64,
    pub(super) nanosecond: i64,
}

impl Civil {
    /// Days since 1970.
    pub(super) fn days(&self) -> i64 {
        let months = i128::from(self.year) * 12 + i128::from(self.month) - 1;
        let year = months.div_euclid(12);
        let first = date(year.rem_euclid(400) as i16, months.rem_euclid(12) as i8 + 1, 1);
        let days = year.div_euclid(400) * i128::from(DAYS_PER_CYCLE) + i128::from(self.day) - 1;
        (days + i128::from(first.duration_since(EPOCH).as_secs() / DAY)) as i64
    }

    /// From 0 for Sunday.
    pub(super) fn weekday(&self) -> i64 {
        (self.days() + 4).rem_euclid(7)
    }

    /// From 1.
    pub(super) fn day_of_year(&self) -> i64 {
        self.days() - Self { month: 1, day: 0, ..*self }.days()
    }

    /// The instant at which the clocks of `zone` show this.
    pub(super) fn at(&self, zone: Zone) -> Time {
        let wall = self.days().wrapping_mul(DAY).wrapping_add(self.hour * 3600 + self.minute * 60 + self.second);
        let shifted = |guess| wall.wrapping_sub(zone.offset_at(guess).seconds.into());
        Time { unix: shifted(shifted(wall)), nanosecond: self.nanosecond, zone, monotonic: None }
    }
}

impl Time {
    pub(super) fn zero() -> Self {
        Self::from_unix(ZERO).with_zone(Zone::Utc)
    }

    pub(super) fn from_unix(unix: i64) -> Self {
        Self { unix, nanosecond: 0, zone: Zone::Local, monotonic: None }
    }

    pub(super) fn from_timestamp(timestamp: Timestamp) -> Self {
        Self::from_unix(0).shifted(timestamp.as_nanosecond())
    }

    /// Nanoseconds since 1970.
    pub(super) fn nanoseconds(&self) -> i128 {
        i128::from(self.unix) * i128::from(SECOND) + i128::from(self.nanosecond)
    }

    pub(super) fn with_zone(&self, zone: Zone) -> Self {
        Self { zone, monotonic: None, ..*self }
    }

    pub(crate) fn in_utc(&self) -> Self {
        self.with_zone(Zone::Utc)
    }

    pub(crate) fn zone_name(&self) -> &str {
        self.zone.name()
    }

    fn shifted(&self, nanoseconds: i128) -> Self {
        let (total, second) = (self.nanoseconds() + nanoseconds, i128::from(SECOND));
        let (unix, nanosecond) = (total.div_euclid(second) as i64, total.rem_euclid(second) as i64);
        Self { unix, nanosecond, zone: self.zone.clone(), monotonic: None }
    }

    pub(super) fn add(&self, duration: Duration) -> Self {
        let monotonic = self.monotonic.and_then(|age| age.0.checked_add(duration.0)).map(Duration);
        Self { monotonic, ..self.shifted(duration.0.into()) }
    }

    pub(super) fn add_date(&self, years: i64, months: i64, days: i64) -> Self {
        let civil = self.civil();
        let (year, month) = (civil.year.wrapping_add(years), civil.month.wrapping_add(months));
        Civil { year, month, day: civil.day.wrapping_add(days), ..civil }.at(self.zone.clone())
    }

    pub(super) fn since(&self, earlier: &Self) -> Duration {
        Duration::saturating(self.nanoseconds() - earlier.nanoseconds())
    }

    /// Moves to a multiple of `unit` since the zero time: the one before, or if `nearest` the closer one.
    pub(super) fn align(&self, unit: Duration, nearest: bool) -> Self {
        let unit = i128::from(unit.0.max(1));
        let excess = (self.nanoseconds() - Self::zero().nanoseconds()).rem_euclid(unit);
        self.shifted(if nearest && excess * 2 >= unit { unit - excess } else { -excess })
    }

    pub(super) fn offset(&self) -> Offset {
        self.zone.offset_at(self.unix)
    }

    pub(super) fn civil(&self) -> Civil {
        let wall = self.unix.wrapping_add(self.offset().seconds.into());
        let (days, seconds) = (wall.div_euclid(DAY), wall.rem_euclid(DAY));
        let date = EPOCH + jiff::SignedDuration::from_secs(days.rem_euclid(DAYS_PER_CYCLE) * DAY);
        Civil {
            year: i64::from(date.year()) + days.div_euclid(DAYS_PER_CYCLE) * 400,
            month: date.month().into(),
            day: date.day().into(),
            hour: seconds / 3600,
            minute: seconds / 60 % 60,
            second: seconds % 60,
            nanosecond: self.nanosecond,
        }
    }
}
