# The mixture method on real tables, read whole and in part. docs/tables.md has the tables.

# An expert with no label is in a group of those.
rand_index <- function(groups, truth) {
  scores(replace(groups, is.na(groups), 0)[!is.na(truth)], stats::na.omit(truth))$ari
}
partial_fit <- function(table, method = method_once()) {
  budget <- table$cells * nrow(table$data)
  quiet_fit(bandit_replay(table$data), 0.05, method, groups_in(table), budget)
}

# Its default search, with a cap on iterations, without which one model never ends on brca.
by_mclust <- function(data, k) {
  suppressMessages(withr::local_package("mclust"))
  control <- mclust::emControl(itmax = c(1000, 50))
  mclust::Mclust(data, k, control = control, verbose = FALSE)$classification
}
# With one or two factors, from k-means. It takes many minutes on the larger tables.
by_pgmm <- function(data, k) {
  if (length(data) < 5000 && k < 5) {
    utils::capture.output(fit <- pgmm::pgmmEM(scale(data), k, 1:2, relax = TRUE))
    fit$map
  }
}
from_package <- function(name, package, truth, without = NULL) {
  frame <- get(data(list = name, package = package, envir = environment()))
  tasks <- setdiff(names(frame), c(truth, without))
  fixed_table(frame[tasks], interaction(frame[truth], drop = TRUE), NA)
}
whole_tables <- c(
  tuned(list(
    iris = many_group_tables$iris,
    banknote = case(from_package("banknote", "mclust", "Status")),
    diabetes = case(from_package("diabetes", "mclust", "class")),
    crabs = case(from_package("crabs", "MASS", c("sp", "sex"), "index"), needs = "MASS"),
    `olive (region)` = many_group_tables$`olive (region)`,
    brca = two_group_tables$brca
  )),
  list(
    thyroid = case(from_package("thyroid", "mclust", "Diagnosis")),
    wine = case(from_package("wine", "pgmm", "Type")),
    coffee = case(from_package("coffee", "pgmm", "Variety", "Country"))
  ),
  many_group_tables[c("olive (area)", "Glass", "Vehicle")]
)
with_rivals <- function(one) replace(one, "needs", list(c(one$needs, "mclust", "pgmm")))

# Indicators of the options, or the amounts with each gap at its task's mean.
as_numbers <- function(data) {
  columns <- lapply(as.data.frame(data), function(x) {
    if (is.numeric(x)) {
      return(replace(x, is.na(x), mean(x, na.rm = TRUE)))
    }
    1 * (outer(x, unique(stats::na.omit(x)), `==`) & !is.na(x))
  })
  do.call(cbind, columns)
}
wide_case <- function(name) case(wide_table(name), needs = paste0("data/", name))

list(
  `tables-whole` = benchmark(
    "table",
    lapply(whole_tables, with_rivals),
    function(table) {
      table <- table()
      k <- groups_in(table)
      index <- function(groups) if (is.null(groups)) NA else rand_index(groups, table$truth)
      c(
        table_size(table),
        k = k,
        mixture = index(whole_fit(table$data, k)$groups),
        kmeans = index(stats::kmeans(scale(table$data), k, 50, 25)$cluster),
        mclust = index(by_mclust(table$data, k)),
        pgmm = index(by_pgmm(table$data, k))
      )
    },
    runs = 1,
    c(
      size_figures,
      list(k = shown(~k), mixture = higher(~mixture), `k-means` = shown(~kmeans)),
      list(mclust = shown(~mclust), pgmm = shown(~pgmm))
    ),
    overall = overall_mean("mixture", "k-means", "mclust")
  ),
  `tables-wide` = benchmark(
    "table",
    sapply(c("arc_llms", "hapmap", "mmlupro"), wide_case, simplify = FALSE),
    function(table) {
      table <- table()
      k <- groups_in(table)
      numbers <- as_numbers(table$data)
      categorical <- is.character(table$data)
      c(
        table_size(table),
        seconds = seconds(ours <- whole_fit(table$data, k, categorical = categorical)$groups),
        rival_seconds = seconds(theirs <- stats::kmeans(numbers, k, nstart = 25)$cluster),
        index = rand_index(ours, table$truth),
        rival_index = rand_index(theirs, table$truth)
      )
    },
    runs = 2,
    c(
      size_figures,
      list(seconds = lower(~seconds), `k-means' seconds` = shown(~rival_seconds)),
      list(index = higher(~index), `k-means' index` = shown(~rival_index))
    ),
    timed = TRUE
  ),
  `tables-two-groups` = benchmark(
    "table",
    quick(two_group_tables, c("senate109", "simulated: equal weak tasks")),
    function(table) {
      table <- table()
      is_judged <- !is.na(table$truth)
      wrong <- function(fit) misplaced(list(groups = fit$groups[is_judged]), table$truth[is_judged])
      fit <- partial_fit(table)
      c(
        table_size(table),
        cells = table$cells,
        once = wrong(fit),
        uniform = wrong(partial_fit(table, method_uniform())),
        sureness(fit, table$truth),
        flagged = is_flagged(fit),
        strangers = mean(is.na(fit$groups))
      )
    },
    runs = 16,
    c(
      size_figures,
      list(cells = shown(~cells), mixture = lower(~once, TRUE), uniform = shown(~uniform, TRUE)),
      sureness_figures,
      list(`flagged (%)` = lower(~flagged), `no label (%)` = lower(~strangers))
    )
  ),
  `tables-many-groups` = benchmark(
    "table",
    quick(many_group_tables, "iris"),
    function(table) {
      table <- table()
      one <- partial_fit(table, method_mixture())
      other <- partial_fit(table, method_mixture())
      index <- function(fit) scores(fit$groups, table$truth)$ari
      sure <- (pmin(one$confidence, other$confidence) >= 0.95) %in% TRUE
      c(
        table_size(table),
        k = groups_in(table),
        cells = table$cells,
        mixture = (index(one) + index(other)) / 2,
        uniform = index(partial_fit(table, method_uniform())),
        sure = mean(sure),
        differ = if (any(sure)) {
          scores(one$groups[sure], other$groups[sure])$misplaced / length(sure)
        } else {
          0
        }
      )
    },
    runs = 6,
    c(
      size_figures,
      list(
        k = shown(~k),
        cells = shown(~cells),
        mixture = higher(~mixture, TRUE),
        uniform = shown(~uniform)
      ),
      list(`both sure (%)` = shown(~sure), `of those differ (%)` = lower(~ differ / sure))
    ),
    overall = overall_mean("mixture", "uniform", "both sure (%)", "of those differ (%)")
  )
)
