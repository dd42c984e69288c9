#include "core/model/sums.h"

#include <Eigen/Core>

namespace banditclust {

template <Index Terms>
void Sums::add_members(const Data& data, const std::vector<char>& is_full,
                       const std::vector<std::vector<Law>>& laws, Members& members) {
  using Pulls = Eigen::Array<double, Terms, 1>;
  using Products = Eigen::Array<double, Terms*(Terms + 1) / 2, 1>;
  const Index groups = size_of(laws);
  const StandardFactors standard(members, groups, Terms - 1);
  // Full rows add the same products on every graded column, so those are added up once.
  std::vector<double> full_members(groups);
  std::vector<Products> full_products(groups, Products::Zero());
  for (Member& member : members) {
    const auto& [expert, label, share, latent] = member;
    // A two-valued cell's parabola is drawn where its expert was explained.
    const Latent explained = latent;
    standard.apply(member);
    Pulls pulls;
    Products products;
    for (Index high = 0, pair = 0; high < Terms; ++high) {
      pulls(high) = share * (high == 0 ? 1 : latent.factors[high - 1]);
      products(pair++) = pulls(high);
      for (Index low = 1; low <= high; ++low)
        products(pair++) = pulls(high) * latent.factors[low - 1] +
                           share * latent.covariance[high - 1][low - 1];
    }
    const bool shares_products = is_full[expert] != 0;
    if (shares_products) {
      full_members[label] += share;
      full_products[label] += latent.scale * products;
    }
    const Law* own = laws[label].data();
    double* first = &sums_[place(0, label)];
    const double weight = share;
    for (const Entry& cell : data.rows[expert]) {
      const Law& law = own[cell.task];
      const bool is_graded = law.precision > 0;
      const auto [precision, pull] =
          law.site(cell, is_graded ? Normal{} : law.at(explained, Terms - 1), explained.scale);
      double* sums = first + static_cast<std::size_t>(cell.task) * width(Terms);
      sums[1] += weight * pull * cell.value;
      Eigen::Map<Pulls>(sums + 2) += pull * pulls;
      if (is_graded && shares_products) continue;
      sums[0] += weight;
      Eigen::Map<Products>(sums + 2 + Terms) += precision * products;
    }
  }
  for (Label label = 0; label < groups; ++label) {
    for (Index column = 0; column < columns_ && full_members[label] > 0; ++column) {
      if (!data.columns[column].is_graded()) continue;
      double* sums = &sums_[place(column, label)];
      sums[0] += full_members[label];
      Eigen::Map<Products>(sums + 2 + Terms) += full_products[label];
    }
  }
}

void Sums::add_up(const Data& data, const std::vector<char>& is_full,
                  const std::vector<std::vector<Law>>& laws, Index factors, Members& members) {
  terms_ = factors + 1;
  columns_ = size_of(data.columns);
  // One spare place keeps a table with no columns addressable.
  sums_.assign(place(0, size_of(laws)) + 1, 0);
  constexpr std::array<decltype(&Sums::add_members<1>), kFactorCapacity + 1> kByFactors{
      &Sums::add_members<1>, &Sums::add_members<2>, &Sums::add_members<3>, &Sums::add_members<4>,
      &Sums::add_members<kFactorCapacity + 1>};
  (this->*kByFactors.at(factors))(data, is_full, laws, members);
}

}  // namespace banditclust
