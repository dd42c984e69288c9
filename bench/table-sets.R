# Tables for bench/tables.R and bench/mixture.R. Each is a function that returns the `data`, the
# `truth`, and the `cells` to read for each expert. docs/tables.md credits the real ones.

fixed_table <- function(data, truth, cells) {
  table <- list(data = unname(as.matrix(data)), truth = unname(truth), cells = cells)
  function() table
}

# The rows of `classes` in an mlbench table, with their class as the truth.
mlbench_classes <- function(name, column, cells, classes = NULL, without = NULL) {
  frame <- get(data(list = name, package = "mlbench", envir = environment()))
  frame <- frame[is.null(classes) | frame[[column]] %in% classes, ]
  as_number <- function(x) as.numeric(if (nlevels(x) > 2) as.character(x) else x)
  data <- vapply(frame[setdiff(names(frame), c(column, without))], as_number, numeric(nrow(frame)))
  fixed_table(data, frame[[column]], cells)
}

# The same in two groups: the first `first` of the classes, and the others.
mlbench_table <- function(name, column, cells, classes = NULL, first = 1, without = NULL) {
  table <- mlbench_classes(name, column, cells, classes, without)()
  classes <- if (is.null(classes)) unique(table$truth) else classes
  fixed_table(table$data, table$truth %in% classes[seq_len(first)], cells)
}

# A folder with long.csv or long.csv.gz (expert, task, value) and truth.csv (expert, group).
folder_table <- function(folder, cells, column = "group") {
  long <- read.csv(
    dir(folder, "^long[.]csv", full.names = TRUE),
    colClasses = c(expert = "character")
  )
  truth <- read.csv(file.path(folder, "truth.csv"), colClasses = "character")
  data <- tapply(long$value, long[c("expert", "task")], mean)
  fixed_table(data, truth[[column]][match(rownames(data), truth$expert)], cells)
}

# A mixture whose first tasks have the gaps `gaps`. With `shared`, a factor of that weight runs
# through each block of ten tasks. `present` is the share of cells recorded.
simulated_table <- function(
  n,
  d,
  gaps,
  cells,
  theta = 0.4,
  binary = FALSE,
  shared = 0,
  present = 1
) {
  function() {
    truth <- runif(n) < theta
    factors <- matrix(rnorm(n * d), n)[, ceiling(seq_len(d) / 10)]
    signed <- c(gaps, numeric(d - length(gaps))) * sample(c(-1, 1), d, TRUE)
    data <- outer(truth - 0.5, signed) + sqrt(shared) * factors + sqrt(1 - shared) * rnorm(n * d)
    data <- if (binary) {
      1 * (data > rep(rnorm(d, sd = 0.5), each = n))
    } else {
      data * rep(exp(rnorm(d)), each = n)
    }
    data[runif(n * d) > present] <- NA
    list(data = data, truth = truth, cells = cells)
  }
}

# The method's constants were chosen on these.
tuning_tables <- function(bluebirds = NULL) {
  party <- senate109$members$party
  tissue <- dslabs::tissue_gene_expression
  c(
    senate109 = fixed_table(senate109$votes, ifelse(party == "Indep", NA, party), 10),
    bluebirds = if (!is.null(bluebirds)) folder_table(bluebirds, 20),
    brca = fixed_table(dslabs::brca$x, dslabs::brca$y, 4),
    HouseVotes84 = mlbench_table("HouseVotes84", "Class", 5),
    BreastCancer = mlbench_table("BreastCancer", "Class", 3, without = "Id"),
    Ionosphere = mlbench_table("Ionosphere", "Class", 8),
    `tissue (brain or not)` = fixed_table(
      tissue$x,
      tissue$y %in% c("cerebellum", "hippocampus"),
      15
    ),
    `simulated: few good tasks` = simulated_table(300, 100, rep(2, 10), 12),
    `simulated: equal weak tasks` = simulated_table(200, 60, rep(0.8, 60), 15),
    `simulated: binary` = simulated_table(200, 80, 3 / sqrt(1:80), 12, binary = TRUE),
    `simulated: correlated` = simulated_table(300, 60, rep(1.3, 40), 10, shared = 0.5),
    `simulated: small class` = simulated_table(400, 50, rep(2, 20), 8, theta = 0.1),
    `simulated: sparse crowd` = simulated_table(
      300,
      200,
      rep(1.5, 140),
      8,
      binary = TRUE,
      present = 0.07
    )
  )
}

# These had no part in that choice.
held_out_tables <- function() {
  olive <- dslabs::olive
  c(
    `olive (south or not)` = fixed_table(olive[-(1:2)], olive$region == "Southern Italy", 3),
    `Glass (window or not)` = mlbench_table("Glass", "Type", 4, c(1:3, 5:7), first = 3),
    `Zoo (mammal or bird)` = mlbench_table("Zoo", "type", 5, c("mammal", "bird")),
    `DNA (ei or n)` = mlbench_table("DNA", "Class", 15, c("ei", "n")),
    `Satellite (red or grey soil)` = mlbench_table(
      "Satellite",
      "classes",
      3,
      c("red soil", "grey soil")
    ),
    `LetterRecognition (A or B)` = mlbench_table("LetterRecognition", "lettr", 4, c("A", "B")),
    `Vehicle (van or saab)` = mlbench_table("Vehicle", "Class", 6, c("van", "saab")),
    Sonar = mlbench_table("Sonar", "Class", 15),
    `simulated: small, wide` = simulated_table(40, 500, rep(2, 150), 15),
    `simulated: correlated binary` = simulated_table(
      1000,
      40,
      2.5 / (1:40)^0.3,
      6,
      binary = TRUE,
      shared = 0.4
    )
  )
}

# Tables with more groups. `folder` has a folder for each table that is in no package, or is NA.
tuning_group_tables <- function(folder) {
  tissue <- dslabs::tissue_gene_expression
  c(
    iris = fixed_table(iris[1:4], iris$Species, 3),
    Zoo = mlbench_classes("Zoo", "type", 8),
    tissue = fixed_table(tissue$x, tissue$y, 25),
    `olive (region)` = fixed_table(dslabs::olive[-(1:2)], dslabs::olive$region, 4),
    Satellite = mlbench_classes("Satellite", "classes", 6),
    vowels = if (!is.na(folder)) folder_table(file.path(folder, "vowels"), 8, "group3"),
    cattle = if (!is.na(folder)) folder_table(file.path(folder, "cattle"), 30),
    mice = if (!is.na(folder)) folder_table(file.path(folder, "mice"), 10)
  )
}

held_out_group_tables <- function(folder) {
  c(
    `olive (area)` = fixed_table(dslabs::olive[-(1:2)], dslabs::olive$area, 5),
    Glass = mlbench_classes("Glass", "Type", 5),
    Vehicle = mlbench_classes("Vehicle", "Class", 6),
    Soybean = mlbench_classes("Soybean", "Class", 15),
    DNA = mlbench_classes("DNA", "Class", 20),
    `LetterRecognition (A to E)` = mlbench_classes("LetterRecognition", "lettr", 6, LETTERS[1:5]),
    sentiment = if (!is.na(folder)) folder_table(file.path(folder, "sentiment"), 6)
  )
}
