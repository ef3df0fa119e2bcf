//! The report that CI services show as tests.

use crate::Diagnostic;
use crate::text::printable;

/// One test case for each name, which fails if it has errors.
pub fn render(cases: &[(String, Vec<Diagnostic>)]) -> String {
    let failures = cases.iter().filter(|(_, errors)| !errors.is_empty()).count();
    let totals = format!(r#"name="firecook validate" tests="{}" failures="{failures}" errors="0""#, cases.len());
    let mut xml =
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n");
    for (name, errors) in cases {
        xml += &format!(r#"    <testcase classname="firecook.validate" name="{}""#, escaped(name));
        let lines: Vec<String> = errors.iter().map(|error| escaped(&error.to_string())).collect();
        // Most readers show only one failure of a case, so that one lists them all.
        xml += &match lines.first() {
            None => "/>\n".into(),
            Some(first) => {
                format!(">\n      <failure message=\"{first}\">{}</failure>\n    </testcase>\n", lines.join("\n"))
            }
        };
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

/// XML 1.0 cannot hold most control characters even as references.
fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
