//! The type of each kind of experiment.

/// Calls a function that is generic over `Experiment` with the type of a kind.
macro_rules! for_kind {
    ($kind:expr, $($function:ident)::+($($argument:expr),*)) => {
        match $kind {
            $crate::source::Kind::Speech => $($function)::+::<$crate::speech::Config>($($argument),*),
            $crate::source::Kind::Analysis => $($function)::+::<$crate::analysis::Config>($($argument),*),
            $crate::source::Kind::Anomaly => $($function)::+::<$crate::anomaly::Config>($($argument),*),
            $crate::source::Kind::ModelOrder => $($function)::+::<$crate::model_order::Config>($($argument),*),
        }
    };
}

pub(crate) use for_kind;
