# By the true means: which experts lie in each of the fit's cores?
in_cores <- function(fit, means) {
  inside <- matrix(nrow(fit$cores) > 0, nrow(means), fit$k)
  for (face in split(fit$cores, fit$cores[c("group", "face")], drop = TRUE)) {
    holds <- means[, face$task, drop = FALSE] %*% face$weight >= face$threshold[1]
    inside[, face$group[1]] <- inside[, face$group[1]] & holds
  }
  inside
}

cores_claim_holds <- function(fit, means) {
  labelled <- which(!is.na(fit$groups))
  if (length(labelled) == 0) {
    return(nrow(fit$cores) == 0)
  }
  inside <- in_cores(fit, means)
  representatives <- cbind(match(fit$representatives, fit$experts), seq_len(fit$k))
  (isTRUE(fit$cores_assumed) || all(inside[representatives])) &&
    all(rowSums(inside)[labelled] == inside[cbind(labelled, fit$groups[labelled])])
}
