# Builds data/senate109.rda from the pscl package. Run from the package's root.
source <- pscl::s109

votes <- array(NA_integer_, dim(source$votes), unname(dimnames(source$votes)))
votes[source$votes %in% source$codes$yea] <- 1L
votes[source$votes %in% source$codes$nay] <- 0L

senate109 <- list(
  votes = votes,
  members = data.frame(
    member = rownames(votes),
    state = as.character(source$legis.data$state),
    party = as.character(source$legis.data$party)
  ),
  roll_calls = data.frame(
    roll_call = colnames(votes),
    date = source$vote.data$date,
    question = as.character(source$vote.data$question)
  )
)
save(senate109, file = "data/senate109.rda", compress = "xz", version = 3)
