# A crowd's groups of workers, and their names.

# Each worker's `group`, and the groups' `names`, `skills` and `confusions`. The most skilled is
# first, and a group that is nobody's is left out.
crowd_groups <- function(found, table, least_skill) {
  workers <- length(table$experts)
  hits <- matrix(found$hits, workers, byrow = TRUE)
  counts_of <- function(members) {
    matrix(colSums(hits[members, , drop = FALSE]), length(table$options), byrow = TRUE)
  }
  name_of <- function(members, ...) habit_name(counts_of(members), table$options, least_skill, ...)
  likeliest <- max.col(matrix(found$chances, workers, byrow = TRUE), "first")
  answering <- sort(unique(table$expert))
  members <- unname(split(answering, likeliest[answering]))
  names <- vapply(members, name_of, "")

  # A few workers are too few for a group of the model. A poor one must still not be called careful,
  # nor a sound one guessing, so each joins those with its own habit.
  poor <- intersect(unlist(members[names == "careful"]), which(found$workers$is_poor == 1))
  sound <- intersect(
    unlist(members[!names %in% c("careful", "sloppy")]),
    which(found$workers$low >= least_skill & found$workers$evidence > 0)
  )
  strays <- c(poor, sound)
  habits <- c(
    vapply(poor, name_of, "", is_poor = TRUE),
    vapply(found$workers$skill[sound], skilled_name, "", least_skill)
  )
  names <- c(names, setdiff(habits, names))
  group <- rep(NA_integer_, workers)
  group[unlist(members)] <- rep(seq_along(members), lengths(members))
  group[strays] <- match(habits, names)

  used <- sort(unique(group))
  counts <- lapply(used, function(one) counts_of(which(group == one)))
  skills <- vapply(counts, kappa_of, 0)
  best <- order(-skills)
  list(
    group = match(group, used[best]),
    group_names = names[used[best]],
    group_skills = skills[best],
    confusions = lapply(counts[best], function(own) own / rowSums(own))
  )
}

# `counts` has a row for each truth and a column for each answer.
kappa_of <- function(counts) {
  shares <- counts / sum(counts)
  by_chance <- sum(rowSums(shares) * colSums(shares))
  if (by_chance < 1) (sum(diag(shares)) - by_chance) / (1 - by_chance) else 0
}

skilled_name <- function(skill, least_skill) {
  if (skill >= min(2 * least_skill, (1 + least_skill) / 2)) "careful" else "sloppy"
}

habit_name <- function(counts, options, least_skill, is_poor = FALSE) {
  least_constant_share <- 0.85
  skill <- kappa_of(counts)
  given <- colSums(counts) / sum(counts)
  if (skill >= least_skill && !is_poor) {
    skilled_name(skill, least_skill)
  } else if (skill <= -least_skill) {
    "reversed"
  } else if (max(given) >= least_constant_share) {
    paste("always", quoted(options[which.max(given)]))
  } else {
    "guessing"
  }
}
