//! Which runs of an algorithm fill the grid.

use super::config::Config;
use super::grid::Grid;
use super::method::Method;

/// One run of an algorithm on an utterance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Task {
    pub condition: usize,
    pub method: usize,
}

/// The grid crossed with the algorithms. Cells that differ only in settings which their algorithm
/// ignores share a task, so the noisy signal is scored once in a sweep of α.
pub struct Design {
    pub grid: Grid,
    pub methods: Vec<Method>,
    /// In order.
    pub tasks: Vec<Task>,
    task_of_cell: Vec<usize>,
}

impl Design {
    pub fn new(config: &Config) -> Self {
        let (grid, methods) = (Grid::new(&config.protocol), config.methods());
        let swept = grid.swept();
        let mut cells = Vec::new();
        for condition in 0..grid.condition_count() {
            let protocol = config.protocol.at(grid.positions(condition));
            for (index, method) in methods.iter().enumerate() {
                let ignored = swept
                    .iter()
                    .filter(|&&axis| !method.uses(grid.axes()[axis].role, &protocol));
                let condition = ignored.fold(condition, |c, &axis| grid.moved(c, axis, 0));
                cells.push(Task {
                    condition,
                    method: index,
                });
            }
        }
        let mut tasks = cells.clone();
        tasks.sort();
        tasks.dedup();
        let task_of_cell = cells
            .iter()
            .map(|cell| tasks.partition_point(|t| t < cell))
            .collect();
        Self {
            grid,
            methods,
            tasks,
            task_of_cell,
        }
    }

    /// The number of the task that gives an algorithm's scores under a condition.
    pub fn task(&self, condition: usize, method: usize) -> usize {
        self.task_of_cell[condition * self.methods.len() + method]
    }
}
