// Finding answer ids in a study's log.
#include <algorithm>
#include <bitset>
#include <unordered_set>

#include "bind.h"

// Which of `rounds`, each a character vector, hold one of `ids`? All must be ASCII or marked as
// UTF-8. R keeps one copy of such a string, so addresses are compared and no text is read. With
// match(), a long log would cost more than the rest of a round.
// [[Rcpp::export(rng = false)]]
std::vector<bool> rounds_holding(const Rcpp::List& rounds, const Rcpp::CharacterVector& ids) {
  const SEXP* first_id = STRING_PTR_RO(ids);
  std::unordered_set<SEXP> wanted(first_id, first_id + ids.size());
  wanted.erase(NA_STRING);
  // One bit rules out nearly every old id, sparing the set's lookup.
  constexpr std::size_t kSlots = 1U << 18U;
  const auto slot = [](SEXP id) { return std::hash<SEXP>()(id) / sizeof(double) % kSlots; };
  std::bitset<kSlots> taken;
  for (SEXP id : wanted) taken[slot(id)] = true;
  const auto is_wanted = [&](SEXP id) { return taken[slot(id)] && wanted.count(id) > 0; };
  std::vector<bool> holding;
  for (const Rcpp::CharacterVector round : rounds) {
    const SEXP* first = STRING_PTR_RO(round);
    holding.push_back(std::any_of(first, first + round.size(), is_wanted));
  }
  return holding;
}
