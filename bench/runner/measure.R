# Runs a benchmark's cases, and turns their runs into figures.

# A data frame with each `case`'s `figure`: its `value`, its standard error (`se`) and its `runs`.
measure <- function(benchmark, quick = FALSE) {
  cases <- Filter(function(case) case$quick || !quick, benchmark$cases)
  lacking <- lapply(cases, function(case) Filter(Negate(is_at_hand), case$needs))
  if (any(lengths(lacking) > 0)) {
    skipped <- toString(names(cases)[lengths(lacking) > 0])
    message(
      benchmark$name,
      ": skipping ",
      skipped,
      ", for want of ",
      toString(unique(unlist(lacking)))
    )
  }
  cases <- cases[lengths(lacking) == 0]
  if (length(cases) == 0) {
    return(NULL)
  }
  units <- expand.grid(
    seed = seq_len(benchmark$runs),
    case = names(cases),
    stringsAsFactors = FALSE
  )
  run_unit <- function(unit) {
    arguments <- withr::with_seed(0, cases[[units$case[unit]]]$arguments())
    list(withr::with_seed(units$seed[unit], do.call(benchmark$run, arguments)))
  }
  seconds <- system.time(found <- in_processes(nrow(units), run_unit, benchmark$timed))[["elapsed"]]
  message(sprintf("%s: %.0f s", benchmark$name, seconds))
  figures <- lapply(names(cases), function(name) {
    cbind(case = name, figures_of(do.call(rbind, found[units$case == name]), benchmark$figures))
  })
  do.call(rbind, figures)
}

is_at_hand <- function(need) {
  if (startsWith(need, "data/")) {
    dir.exists(data_folder(basename(need)))
  } else {
    nzchar(system.file(package = need))
  }
}

# `run_unit()` wraps its result in a list, which tells a process that died from one with no result.
in_processes <- function(count, run_unit, is_alone) {
  found <- if (is_alone) {
    lapply(seq_len(count), function(unit) {
      parallel::mccollect(parallel::mcparallel(run_unit(unit)))[[1]]
    })
  } else {
    withr::local_options(banditclust.threads = 1)
    parallel::mclapply(seq_len(count), run_unit, mc.cores = cores)
  }
  for (failure in Filter(Negate(is.list), found)) {
    stop("A run failed. ", failure, call. = FALSE)
  }
  lapply(found, `[[`, 1)
}

# `runs` has a row for each. The errors are the jackknife's, which serves for ratios too.
figures_of <- function(runs, figures) {
  n <- nrow(runs)
  means <- as.list(colMeans(runs))
  without_each <- as.data.frame((rep(colSums(runs), each = n) - runs) / (n - 1))
  rows <- Map(figures, names(figures), f = function(figure, title) {
    at <- function(means) {
      eval(figure$formula[[2]], means, environment(figure$formula)) *
        if (is_share(title)) 100 else 1
    }
    se <- if (n > 1) stats::sd(at(without_each)) * (n - 1) / sqrt(n) else NA_real_
    data.frame(figure = title, value = signif(at(means), 10), se = signif(se, 3), runs = n)
  })
  do.call(rbind, unname(rows))
}

is_share <- function(title) endsWith(title, "(%)")
