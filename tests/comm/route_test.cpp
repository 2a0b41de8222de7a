#include "libgadget/comm/route.h"

#include "libgadget/core/error.h"
#include "tests/support.h"

namespace weft {
namespace {

BOOST_AUTO_TEST_SUITE(comm)

WEFT_DEVICE_TEST(a_route_delivers_in_rank_order_and_leads_back) {
  const int rank = context.comm.rank();
  // Some pairs have nothing to say, and others more than MPI sends eagerly.
  const auto count = [](int from, int to) { return uint64_t{9001} * ((from + 2 * to + 1) % 4); };
  const auto append = [&](std::vector<uint64_t>& items, uint64_t from, uint64_t to) {
    for (uint64_t i = 0; i < 2 * count(from, to); ++i) items.push_back(from << 48 | to << 32 | i);
  };
  Counts counts;
  std::vector<uint64_t> outgoing;
  std::vector<uint64_t> expected;
  for (int peer = 0; peer < context.comm.size(); ++peer) {
    counts.push_back(count(rank, peer));
    append(outgoing, rank, peer);
    append(expected, peer, rank);
  }
  const Route route(context, counts);
  const auto arrived = route.send(Buffer<uint64_t>(context.device, outgoing), 2);
  const auto returned = route.reversed().send(arrived, 2);
  BOOST_TEST((context.device.download(arrived.view()) == expected));
  BOOST_TEST((context.device.download(returned.view()) == outgoing));
}

BOOST_AUTO_TEST_CASE(sums_pass_32_bits) {
  const Communicator world;
  constexpr uint64_t kLarge = (uint64_t{1} << 32) + 5;
  BOOST_TEST(world.sum(kLarge) == kLarge * world.size());
  BOOST_TEST(world.max(kLarge + world.rank()) == kLarge + world.size() - 1);
}

BOOST_AUTO_TEST_CASE(one_ranks_refusal_reaches_all) {
  const Communicator world;
  const auto check = [&] {
    if (world.rank() >= world.size() / 2) throw InputError(std::to_string(world.rank()));
  };
  BOOST_CHECK_EXCEPTION(world.agree(check), InputError, [&](const InputError& error) {
    return error.what() == std::to_string(world.size() / 2);
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
