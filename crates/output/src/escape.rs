//! Keeps users' text as text in each output format.

use std::borrow::Cow;

const CSV_GUARD: char = '\'';

/// Prefixes an apostrophe to text that a spreadsheet would run as a formula.
///
/// Apply it to text fields, not to numbers; quoting is still the CSV writer's job.
/// [`unguard_csv_text`] gives the original back.
pub fn guard_csv_text(text: &str) -> Cow<'_, str> {
    if needs_csv_guard(text) {
        format!("{CSV_GUARD}{text}").into()
    } else {
        text.into()
    }
}

/// Undoes [`guard_csv_text`].
pub fn unguard_csv_text(field: &str) -> &str {
    match field.strip_prefix(CSV_GUARD) {
        Some(text) if needs_csv_guard(text) => text,
        _ => field,
    }
}

/// Text that looks guarded already is guarded again, which keeps the mapping one to one.
fn needs_csv_guard(text: &str) -> bool {
    text.trim_start_matches([CSV_GUARD, ' '])
        .starts_with(['=', '+', '-', '@', '\t', '\r', '\n'])
}

/// Escapes text for the body or a quoted attribute of an HTML page.
pub fn escape_html(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Escapes text for one line, or one table cell, of GitHub-flavoured Markdown.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in escape_controls(text).chars() {
        if r"\`*_[]<>|~&$#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Spells out line breaks and terminal escape codes, so that text stays on its line.
pub(crate) fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Symbols that pdfLaTeX cannot read as UTF-8, and their form in math mode.
#[rustfmt::skip]
const LATEX_MATH: [(char, &str); 46] = [
    ('α', r"\alpha"), ('β', r"\beta"), ('γ', r"\gamma"), ('δ', r"\delta"), ('ε', r"\varepsilon"),
    ('ζ', r"\zeta"), ('η', r"\eta"), ('θ', r"\theta"), ('ι', r"\iota"), ('κ', r"\kappa"),
    ('λ', r"\lambda"), ('μ', r"\mu"), ('ν', r"\nu"), ('ξ', r"\xi"), ('π', r"\pi"), ('ρ', r"\rho"),
    ('σ', r"\sigma"), ('τ', r"\tau"), ('φ', r"\phi"), ('χ', r"\chi"), ('ψ', r"\psi"),
    ('ω', r"\omega"), ('Γ', r"\Gamma"), ('Δ', r"\Delta"), ('Λ', r"\Lambda"), ('Σ', r"\Sigma"),
    ('Φ', r"\Phi"), ('Ω', r"\Omega"), ('−', "-"), ('±', r"\pm"), ('×', r"\times"), ('≤', r"\leq"),
    ('≥', r"\geq"), ('≈', r"\approx"), ('≠', r"\neq"), ('∞', r"\infty"), ('√', r"\surd"),
    ('₀', "{}_0"), ('₁', "{}_1"), ('₂', "{}_2"), ('⁴', "{}^4"), ('<', "<"), ('>', ">"), ('|', "|"),
    ('ₜ', "{}_t"), ('ₖ', "{}_k"),
];

/// Escapes text for LaTeX, with no package or font encoding assumed.
pub(crate) fn escape_latex(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in escape_controls(text).chars() {
        match character {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            '\\' => escaped.push_str(r"\textbackslash{}"),
            '^' => escaped.push_str(r"\textasciicircum{}"),
            '~' => escaped.push_str(r"\textasciitilde{}"),
            '`' => escaped.push_str(r"\textasciigrave{}"),
            '"' => escaped.push_str(r"\texttt{\char34}"),
            // At the start of a row these would be read as arguments of the line break before.
            '[' | '*' => escaped.extend(['{', character, '}']),
            '-' | '\'' if escaped.ends_with(character) => escaped.extend(['{', '}', character]),
            _ => match LATEX_MATH.iter().find(|(symbol, _)| *symbol == character) {
                Some((_, math)) => escaped.extend(["$", math, "$"]),
                None => escaped.push(character),
            },
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_csv_guard_is_reversible_and_leaves_no_formula(text in "['=+@ a\t-]{0,5}") {
            let field = guard_csv_text(&text);
            prop_assert!(!field.trim_start().starts_with(['=', '+', '-', '@']));
            prop_assert_eq!(unguard_csv_text(&field), &text);
        }
    }

    #[test]
    fn ordinary_text_is_not_guarded() {
        for text in ["", "dr1-fvmh0/si1466", "'tis", "a=b"] {
            assert_eq!(guard_csv_text(text), text);
        }
    }

    #[test]
    fn each_format_escapes_its_own_syntax() {
        let name = "<a&b>_\"5%\"|\n";
        assert_eq!(escape_html(name), "&lt;a&amp;b&gt;_&quot;5%&quot;|\n");
        assert_eq!(escape_markdown(name), r#"\<a\&b\>\_"5%"\|\\n"#);
        assert_eq!(
            escape_latex(name),
            r"$<$a\&b$>$\_\texttt{\char34}5\%\texttt{\char34}$|$\textbackslash{}n"
        );
        assert_eq!(escape_latex("[ξ--"), r"{[}$\xi$-{}-");
    }
}
