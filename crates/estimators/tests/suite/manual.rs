//! The page that leads from each equation to its code.

use std::{fs, path::Path};

#[test]
fn every_function_that_the_page_of_equations_names_exists() {
    let docs = Path::new("../../docs");
    let page = fs::read_to_string(docs.join("equations.md")).unwrap();
    let links: Vec<(&str, &str)> = (page.split("[`").skip(1))
        .map(|link| link.split_once(')').unwrap().0.split_once("`](").unwrap())
        .collect();
    assert!(links.len() > 20);
    for (name, path) in links {
        let source = fs::read_to_string(docs.join(path)).expect(path);
        let forms = [
            format!("fn {name}("),
            format!("fn {name}<"),
            format!("static {name}:"),
        ];
        assert!(
            forms.iter().any(|form| source.contains(form)),
            "no `{name}` in {path}"
        );
    }
}
