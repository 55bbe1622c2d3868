//! Time against the number of views, as an SVG chart with two logarithmic axes.
//!
//! It has no background, and its colours read on both light and dark pages.

pub(crate) const ORANGE: &str = "#d9690f";
pub(crate) const BLUE: &str = "#2f81e8";
const GREY: &str = "#777f89";

/// The edges of the plot.
const LEFT: f64 = 72.0;
const RIGHT: f64 = 690.0;
const TOP: f64 = 44.0;
const BOTTOM: f64 = 344.0;

/// One line of the chart.
pub(crate) struct Series {
    name: &'static str,
    stroke: String,
    /// A time for each count.
    pub(crate) ms: Vec<f64>,
}

impl Series {
    pub(crate) fn new(name: &'static str, color: &str, is_dashed: bool) -> Self {
        let dashes = if is_dashed { "6 4" } else { "none" };
        Self { name, stroke: format!(r#"stroke="{color}" stroke-width="2.5" stroke-dasharray="{dashes}""#), ms: vec![] }
    }
}

/// `counts` rise from 1.
pub(crate) fn svg(counts: &[usize], series: &[Series]) -> String {
    let exponents = || series.iter().flat_map(|series| &series.ms).map(|ms| ms.log10());
    let (low, high) = (exponents().fold(0.0, f64::min).floor(), exponents().fold(1.0, f64::max).ceil());
    let x_of = |count: usize| LEFT + (RIGHT - LEFT) * (count as f64).log(counts[counts.len() - 1] as f64);
    let y_of = |ms: f64| BOTTOM + (TOP - BOTTOM) * (ms.log10() - low) / (high - low);
    let text = |x: f64, y: f64, anchor: &str, words: &str| {
        format!(r#"<text x="{x:.1}" y="{:.1}" text-anchor="{anchor}">{words}</text>"#, y + 5.0)
    };
    let rule = |path: String| format!(r#"<path d="{path}" stroke="{GREY}" stroke-opacity="0.3"/>"#);

    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 400" font-family="sans-serif" font-size="14" fill="{GREY}">"#
        ),
        "<title>Frame time and CPU time against the number of views</title>".into(),
        text((LEFT + RIGHT) / 2.0, BOTTOM + 40.0, "middle", "views of 32 x 32 pixels"),
    ];
    for ms in (low as i32..=high as i32).map(|exponent| 10_f64.powi(exponent)) {
        parts.push(rule(format!("M{LEFT} {:.1}H{RIGHT}", y_of(ms))));
        parts.push(text(LEFT - 8.0, y_of(ms), "end", &format!("{} ms", ms as f32)));
    }
    for &count in counts {
        parts.push(rule(format!("M{:.1} {TOP}V{BOTTOM}", x_of(count))));
        parts.push(text(x_of(count), BOTTOM + 16.0, "middle", &count.to_string()));
    }
    for (place, Series { name, stroke, ms }) in series.iter().enumerate() {
        let points = counts.iter().zip(ms).map(|(&count, &ms)| format!("{:.1},{:.1}", x_of(count), y_of(ms)));
        parts.push(format!(r#"<polyline points="{}" fill="none" {stroke}/>"#, points.collect::<Vec<_>>().join(" ")));
        let legend_x = 16.0 + 176.0 * place as f64;
        parts.push(format!(r#"<path d="M{legend_x} 16h26" {stroke}/>"#));
        parts.push(text(legend_x + 32.0, 16.0, "start", name));
    }
    parts.join("\n") + "\n</svg>\n"
}
