# Real and simulated tables. docs/benchmarks.md credits the real ones. Each is a function that
# returns the `data`, the `truth`, and the `cells` to read for each expert. The lists hold cases.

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

# A folder of outside data, with long.csv or long.csv.gz, and truth.csv.
folder_table <- function(name, cells = NA, column = "group") {
  folder <- data_folder(name)
  long <- read.csv(
    dir(folder, "^long[.]csv", full.names = TRUE),
    colClasses = c(expert = "character")
  )
  truth <- read.csv(file.path(folder, "truth.csv"), colClasses = "character")
  data <- tapply(long$value, long[c("expert", "task")], mean)
  fixed_table(data, truth[[column]][match(rownames(data), truth$expert)], cells)
}

# A folder of outside data with wide.csv.gz (id, group, and a column for each task).
wide_table <- function(name) {
  frame <- read.csv(
    data_folder(file.path(name, "wide.csv.gz")),
    colClasses = c(group = "character")
  )
  fixed_table(frame[-(1:2)], frame$group, NA)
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

mlbench_case <- function(table) case(table, needs = "mlbench")
dslabs_case <- function(table) case(table, needs = "dslabs")
folder_case <- function(name, ...) case(folder_table(name, ...), needs = paste0("data/", name))

senate_table <- function(cells = NA) {
  party <- senate109$members$party
  fixed_table(senate109$votes, ifelse(party == "Indep", NA, party), cells)
}
brca_table <- function(cells = NA) fixed_table(dslabs::brca$x, dslabs::brca$y, cells)
olive_table <- function(truth, cells = NA) {
  fixed_table(dslabs::olive[-(1:2)], truth(dslabs::olive), cells)
}
tissue_table <- function(truth, cells = NA) {
  fixed_table(dslabs::tissue_gene_expression$x, truth(dslabs::tissue_gene_expression$y), cells)
}

two_group_tables <- c(
  tuned(list(
    senate109 = case(senate_table(10)),
    bluebirds = folder_case("bluebirds", 20),
    brca = dslabs_case(brca_table(4)),
    HouseVotes84 = mlbench_case(mlbench_table("HouseVotes84", "Class", 5)),
    BreastCancer = mlbench_case(mlbench_table("BreastCancer", "Class", 3, without = "Id")),
    Ionosphere = mlbench_case(mlbench_table("Ionosphere", "Class", 8)),
    `tissue (brain or not)` = dslabs_case(
      tissue_table(function(kind) kind %in% c("cerebellum", "hippocampus"), 15)
    ),
    `Glass (window or not)` = mlbench_case(mlbench_table(
      "Glass",
      "Type",
      4,
      c(1:3, 5:7),
      first = 3
    )),
    `simulated: few good tasks` = case(simulated_table(300, 100, rep(2, 10), 12)),
    `simulated: equal weak tasks` = case(simulated_table(200, 60, rep(0.8, 60), 15)),
    `simulated: binary` = case(simulated_table(200, 80, 3 / sqrt(1:80), 12, binary = TRUE)),
    `simulated: correlated` = case(simulated_table(300, 60, rep(1.3, 40), 10, shared = 0.5)),
    `simulated: small class` = case(simulated_table(400, 50, rep(2, 20), 8, theta = 0.1)),
    `simulated: sparse crowd` = case(
      simulated_table(300, 200, rep(1.5, 140), 8, binary = TRUE, present = 0.07)
    )
  )),
  list(
    `olive (south or not)` = dslabs_case(olive_table(function(x) x$region == "Southern Italy", 3)),
    `Zoo (mammal or bird)` = mlbench_case(mlbench_table("Zoo", "type", 5, c("mammal", "bird"))),
    `DNA (ei or n)` = mlbench_case(mlbench_table("DNA", "Class", 15, c("ei", "n"))),
    `Satellite (red or grey soil)` = mlbench_case(
      mlbench_table("Satellite", "classes", 3, c("red soil", "grey soil"))
    ),
    `LetterRecognition (A or B)` = mlbench_case(
      mlbench_table("LetterRecognition", "lettr", 4, c("A", "B"))
    ),
    `Vehicle (van or saab)` = mlbench_case(mlbench_table("Vehicle", "Class", 6, c("van", "saab"))),
    Sonar = mlbench_case(mlbench_table("Sonar", "Class", 15)),
    `simulated: small, wide` = case(simulated_table(40, 500, rep(2, 150), 15)),
    `simulated: correlated binary` = case(
      simulated_table(1000, 40, 2.5 / (1:40)^0.3, 6, binary = TRUE, shared = 0.4)
    )
  )
)

many_group_tables <- c(
  tuned(list(
    iris = case(fixed_table(iris[1:4], iris$Species, 3)),
    Zoo = mlbench_case(mlbench_classes("Zoo", "type", 8)),
    tissue = dslabs_case(tissue_table(identity, 25)),
    `olive (region)` = dslabs_case(olive_table(function(x) x$region, 4)),
    Satellite = mlbench_case(mlbench_classes("Satellite", "classes", 6)),
    vowels = folder_case("vowels", 8, "group3"),
    cattle = folder_case("cattle", 30),
    mice = folder_case("mice", 10)
  )),
  list(
    `olive (area)` = dslabs_case(olive_table(function(x) x$area, 5)),
    Glass = mlbench_case(mlbench_classes("Glass", "Type", 5)),
    Vehicle = mlbench_case(mlbench_classes("Vehicle", "Class", 6)),
    Soybean = mlbench_case(mlbench_classes("Soybean", "Class", 15)),
    DNA = mlbench_case(mlbench_classes("DNA", "Class", 20)),
    `LetterRecognition (A to E)` = mlbench_case(
      mlbench_classes("LetterRecognition", "lettr", 6, LETTERS[1:5])
    ),
    sentiment = folder_case("sentiment", 6)
  )
)

groups_in <- function(table) length(unique(stats::na.omit(table$truth)))
table_size <- function(table) c(experts = nrow(table$data), tasks = ncol(table$data))
size_figures <- list(experts = shown(~experts), tasks = shown(~tasks))
