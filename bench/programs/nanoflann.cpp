// Builds a k-d tree of random points with nanoflann, and asks it for neighbours.
#include <array>
#include <cstdio>
#include <nanoflann.hpp>
#include <random>

struct Cloud {
  std::vector<std::array<float, 3>> points;
  size_t kdtree_get_point_count() const { return points.size(); }
  float kdtree_get_pt(size_t point, size_t axis) const { return points[point][axis]; }
  template <typename Box> bool kdtree_get_bbox(Box &) const { return false; }
};

int main() {
  std::mt19937 random;
  Cloud cloud{decltype(cloud.points)(30000)};
  for (auto &point : cloud.points)
    for (float &coordinate : point) coordinate = float(random() % 4096);
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud, 3> tree(3, cloud);
  size_t sum = 0;
  std::vector<std::pair<uint32_t, float>> near;
  for (auto &point : cloud.points) {
    uint32_t indices[8];
    float distances[8];
    sum += tree.knnSearch(point.data(), 8, indices, distances) + indices[7];
    sum += tree.radiusSearch(point.data(), 40000, near, {});
  }
  std::printf("%zu\n", sum);
}
