//! Dates, times and durations, which are integers with a unit.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::error::{c_text, copy_text, fit};
use crate::handle::Handle;
use crate::{array, sys, Element, Expr, Integer, Result, Source};

impl Handle {
    pub fn time_format(&self) -> Option<String> {
        // SAFETY: the array is live, and a format lives as long as the process.
        unsafe {
            let format = sys::ixv_array_time_format(self.as_raw());
            (!format.is_null()).then(|| copy_text(format))
        }
    }

    pub fn as_time(&self, format: &str) -> Result<Self> {
        let format = c_text(format, "format")?;
        // SAFETY: the array is live, and the format is copied.
        unsafe { Self::new(|out| sys::ixv_as_time(self.as_raw(), format.as_ptr(), out)) }
    }
}

impl<T: Integer> Expr<'_, T> {
    /// Gives plain integers the unit of one of Arrow's formats, such as `tsu:UTC` for `i64` or `tdD` for
    /// `i32`. Two units meet in the finer one, what has no meaning is [`Code::Type`](crate::Code::Type), and
    /// [`cast`](Self::cast) gives the plain counts again.
    ///
    /// ```
    /// let laps = ixview::array(&[59_000i64, 61_000]).as_time("tDm");
    /// let slow = laps.greater(std::time::Duration::from_secs(60));
    /// assert_eq!(ixview::Queue::cpu()?.to_vec(slow)?, [false, true]);
    /// # Ok::<(), ixview::Error>(())
    /// ```
    pub fn as_time(&self, format: &str) -> Self {
        // SAFETY: the result reads only what the operand does.
        unsafe { Self::new(self.handle().and_then(|counts| counts.as_time(format))) }
    }
}

impl<T: Element> Expr<'_, T> {
    /// Arrow's format for its unit, `None` for plain numbers, or the error that this expression keeps.
    pub fn time_format(&self) -> Result<Option<String>> {
        Ok(self.handle()?.time_format())
    }
}

/// The letter of the coarsest unit that holds a time exactly, and its count. That unit reaches the furthest, and
/// never makes a result finer than it need be.
fn coarsest(nanoseconds: i128) -> Result<(char, i64)> {
    let (letter, tick) = [('s', 1_000_000_000), ('m', 1_000_000), ('u', 1000)]
        .into_iter()
        .find(|(_, tick)| nanoseconds % tick == 0)
        .unwrap_or(('n', 1));
    Ok((letter, fit(nanoseconds / tick, "count of time")?))
}

fn labelled(time: Result<(String, i64)>) -> Expr<'static, i64> {
    match time {
        Ok((format, count)) => array(count).as_time(&format),
        // SAFETY: an error reads no memory.
        Err(error) => unsafe { Expr::new(Err(error)) },
    }
}

/// A scalar duration.
impl<'a> Source<'a> for Duration {
    type Element = i64;

    fn into_expr(self) -> Expr<'a, i64> {
        labelled(coarsest(self.as_nanos() as i128).map(|(unit, count)| (format!("tD{unit}"), count)))
    }
}

/// A scalar timestamp in UTC.
impl<'a> Source<'a> for SystemTime {
    type Element = i64;

    fn into_expr(self) -> Expr<'a, i64> {
        let nanoseconds = match self.duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        };
        labelled(coarsest(nanoseconds).map(|(unit, count)| (format!("ts{unit}:UTC"), count)))
    }
}
