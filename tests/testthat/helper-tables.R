# Ordinary tables, with what users leave in them.

# Two kinds of people answer yes or no, and the kinds take turns.
survey_table <- function(n = 200, d = 6, chance = 0.85) {
  truth <- rep(1:2, length.out = n)
  answers <- matrix(stats::rbinom(n * d, 1, c(chance, 1 - chance)[truth]), n)
  list(data = stats::setNames(as.data.frame(answers), paste0("q", seq_len(d))), truth = truth)
}

# Each population's allele frequencies have drifted by `fst` from common ones.
allele_frequencies <- function(populations, markers, fst) {
  common <- rep(stats::runif(markers, 0.1, 0.9), each = populations)
  size <- (1 - fst) / fst
  matrix(stats::rbeta(length(common), size * common, size * (1 - common)), populations)
}

# The number of each sample's second alleles.
dosages <- function(frequencies, population) {
  chances <- frequencies[population, , drop = FALSE]
  matrix(stats::rbinom(length(chances), 2, chances), nrow(chances))
}

spelled_as <- function(dosages, words) array(words[dosages + 1], dim(dosages))

misplaced_in <- function(fit, truth) {
  found <- partition_scores(unname(fit$groups), truth)
  found$misplaced + found$undecided
}
