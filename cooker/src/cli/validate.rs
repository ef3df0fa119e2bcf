//! `firecook validate`.

use std::path::{Path, PathBuf};

use firepack::{PackFile, SharedImageStore};
use serde_json::json;

use super::args::ValidateArgs;
use super::budget::{self, Overrun};
use super::config::Config;
use super::outcome::{Outcome, to_json};
use super::packs::{self, Totals};
use super::terminal::Terminal;
use super::{files, junit};
use crate::diagnostic::{Diagnostic, Errors, Kind, Line};
use crate::pack_file;
use crate::units::counted;

pub fn run(args: &ValidateArgs, terminal: &Terminal) -> Result<Outcome, Errors> {
    let (mut errors, mut notes) = (Vec::new(), Vec::new());
    let packs = find_packs(&args.packs, &mut errors, &mut notes);
    notes.iter().for_each(|note| terminal.warning(note));
    // Whatever is wrong with the budgets, the packs are checked and the report is written, or CI would show a stale one.
    let config = args.budget.as_deref().map(|path| load_budgets(path, &packs, terminal)).transpose();
    let config = config.map_err(|in_settings| errors.extend(in_settings)).ok().flatten().unwrap_or_default();
    errors.iter().for_each(|error| terminal.error(error));

    let (mut cases, mut reports, mut checker) = (Vec::new(), Vec::new(), Checker::default());
    for pack in &packs {
        let (faults, overruns) =
            checker.check(pack, &config).map_or_else(|faults| (faults, Vec::new()), |overruns| (Vec::new(), overruns));
        let over =
            overruns.iter().map(|overrun| Diagnostic::new(Kind::Budget, &overrun.item, &overrun.message).in_file(pack));
        let failures: Errors = faults.iter().cloned().chain(over).collect();
        failures.iter().for_each(|error| terminal.error(error));
        let name = pack.display().to_string();
        reports
            .push(json!({ "pack": name, "ok": failures.is_empty(), "faults": to_json(&faults), "overruns": overruns }));
        cases.push((name, failures));
    }
    let failed = cases.iter().filter(|(_, failures)| !failures.is_empty()).count();

    let total_overruns = budget::total_overruns(&checker.totals, &config.total_budget);
    if let Some(path) = args.budget.as_deref().filter(|_| !config.total_budget.is_empty()) {
        let as_error = |overrun: &Overrun| Diagnostic::new(Kind::Budget, &overrun.item, &overrun.message).in_file(path);
        let failures: Errors = total_overruns.iter().map(as_error).collect();
        failures.iter().for_each(|error| terminal.error(error));
        cases.push(("the whole build".into(), failures));
    }
    if let Some(path) = &args.junit {
        cases.extend(errors.iter().map(|error| (error.file.display().to_string(), vec![error.clone()])));
        let inputs = packs.iter().chain(&args.budget).map(PathBuf::as_path);
        if let Err(error) = files::write_report(path, junit::render(&cases).as_bytes(), inputs) {
            terminal.error(&error);
            errors.push(error);
        }
    }
    let ok = failed == 0 && errors.is_empty() && total_overruns.is_empty();
    let whole = if total_overruns.is_empty() { "" } else { "; the whole build is over its budget" };
    let summary =
        format!("{} checked: {} valid, {failed} failed{whole}\n", counted(packs.len(), "pack"), packs.len() - failed);
    Ok(Outcome {
        ok,
        text: if terminal.is_quiet() { String::new() } else { summary },
        json: json!({
            "checked": packs.len(), "failed": failed, "errors": to_json(&errors), "notes": to_json(&notes),
            "packs": reports, "overruns": total_overruns,
        }),
    })
}

fn find_packs(paths: &[PathBuf], errors: &mut Errors, notes: &mut Vec<Diagnostic>) -> Vec<PathBuf> {
    let find = |path: &PathBuf| if path.is_dir() { packs::below(path, errors, notes) } else { vec![path.clone()] };
    paths.iter().flat_map(find).collect()
}

fn load_budgets(path: &Path, packs: &[PathBuf], terminal: &Terminal) -> Result<Config, Errors> {
    let config = Config::load(path)?;
    if !config.has_budgets() {
        terminal.warning(&Diagnostic::about(Kind::UnusedBudget, path, "it sets no budget; add a [budget] table"));
    }
    for line in config.idle_budgets(packs).into_iter().filter(|line| *line > 0) {
        terminal.warning(
            &Diagnostic::new(Kind::UnusedBudget, Line(line), "this override's budget matches none of the packs")
                .in_file(path),
        );
    }
    Ok(config)
}

#[derive(Default)]
struct Checker {
    totals: Totals,
    store: SharedImageStore,
    /// While a file is open the store knows its shared images, which the next is likely to want.
    previous: Option<PackFile>,
}

impl Checker {
    fn check(&mut self, path: &Path, config: &Config) -> Result<Vec<Overrun>, Errors> {
        let file = pack_file::map(path)?;
        let content = pack_file::verify_among(path, &file, &self.store)?;
        if !config.total_budget.is_empty() {
            self.totals.add(path, &pack_file::open(path, &file)?);
        }
        // A shared image is held to the budget of each pack that uses it.
        let budget = if packs::is_shared(path, &content) { Default::default() } else { config.budget_for(path) };
        let overruns = budget::overruns(&content, file.bytes().len() as u64, &budget);
        self.previous = Some(file);
        Ok(overruns)
    }
}
