# The method after ACB. See ?method_acb. A pull reads an expert's whole row once, and
# `pull(experts, times)` gives a column of means for each expert.

least_acb_pulls <- function(n, k) labelling_pulls(n, k) + 4 * k

# A representative's error enters every comparison, so it is measured more.
representative_weight <- function(n, k) sqrt(n / k)
labelling_pulls <- function(n, k) n - k + k * representative_weight(n, k)

sort_as_acb <- function(pull, pulls, n, k, delta, method) {
  found <- acb_search(
    pull,
    pulls - labelling_pulls(n, k),
    method$search * pulls,
    n,
    k,
    delta,
    method
  )
  times <- (pulls - found$spent) %/% labelling_pulls(n, k)
  more <- floor(representative_weight(n, k) * times)
  experts <- vapply(found$chosen, `[[`, 0L, "expert")
  centres <- lapply(found$chosen, function(one) {
    (more * pull(one$expert, more) + one$times * rowSums(one$halves)) / (more + 2 * one$times)
  })
  groups <- match(seq_len(n), experts)
  rows <- pull(which(is.na(groups)), times)
  distances <- lapply(centres, function(centre) colMeans((rows - c(centre))^2, na.rm = TRUE))
  distances <- do.call(cbind, distances)
  replace(groups, is.na(groups), max.col(-replace(distances, is.na(distances), Inf), "first"))
}

# Aims to take `planned` pulls, and takes at most `most`. Gives those `spent`, and the `chosen`.
acb_search <- function(pull, most, planned, n, k, delta, method) {
  plan <- acb_plan(min(planned, most), n, k, delta, told = !is.null(method$gap))
  efforts <- plan$efforts
  chosen <- dropped <- list()
  spent <- 0
  for (expert in sample(n, plan$candidates)) {
    if (length(chosen) == k || spent + 2 * sum(efforts) > most) {
      break
    }
    for (times in efforts) {
      candidate <- list(expert = expert, times = times, halves = pull(c(expert, expert), times))
      spent <- spent + 2 * times
      near <- squared_distance(candidate, chosen) < (method$gap %||% Inf)^2 / 2
      if (near) break
    }
    if (near) dropped <- c(dropped, list(candidate)) else chosen <- c(chosen, list(candidate))
  }
  list(spent = spent, chosen = with_farthest(chosen, dropped, k))
}

# The `candidates` to try, and the `efforts` at which each is measured in turn.
acb_plan <- function(pulls, n, k, delta, told) {
  if (told) {
    top <- max(1, pulls %/% (6 * k))
    return(list(candidates = n, efforts = unique(ceiling(top / c(4, 2, 1)))))
  }
  # Without the gap, enough candidates to hold each of k equal groups.
  candidates <- min(n, ceiling(k * log(k / delta)))
  list(candidates = candidates, efforts = max(1, pulls %/% (2 * candidates)))
}

with_farthest <- function(chosen, dropped, k) {
  while (length(chosen) < k && length(dropped) > 0) {
    farthest <- which.max(vapply(dropped, squared_distance, 0, chosen))
    chosen <- c(chosen, dropped[farthest])
    dropped <- dropped[-farthest]
  }
  chosen
}

# From the nearest of the `others`, without bias.
squared_distance <- function(candidate, others) {
  to <- function(other) {
    differences <- candidate$halves - other$halves
    sum(differences[, 1] * differences[, 2], na.rm = TRUE)
  }
  min(vapply(others, to, 0), Inf)
}
