// Traces rays through moving spheres with GLM's vectors, matrices and quaternions.
#include <cstdio>
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/noise.hpp>
#include <glm/gtc/quaternion.hpp>
#include <memory>
#include <optional>
#include <vector>

struct Hit {
  float distance;
  glm::vec3 normal;
};

struct Shape {
  virtual ~Shape() = default;
  virtual std::optional<Hit> meet(glm::vec3 from, glm::vec3 way) const = 0;
};

struct Sphere : Shape {
  explicit Sphere(glm::vec3 centre) : centre(centre) {}
  std::optional<Hit> meet(glm::vec3 from, glm::vec3 way) const override {
    float along = glm::dot(centre - from, way), inside = 0.8f - glm::dot(centre - from, centre - from) + along * along;
    if (inside < 0 || along - glm::sqrt(inside) < 0.01f) return std::nullopt;
    float distance = along - glm::sqrt(inside);
    return Hit{distance, glm::normalize(from + way * distance - centre)};
  }
  glm::vec3 centre;
};

static glm::vec3 trace(const std::vector<std::unique_ptr<Shape>> &scene, glm::vec3 from, glm::vec3 way, int depth) {
  std::optional<Hit> nearest;
  for (auto &shape : scene)
    if (auto hit = shape->meet(from, way); hit && (!nearest || hit->distance < nearest->distance)) nearest = hit;
  if (!nearest || depth == 0) return glm::abs(way) * (1 + glm::simplex(way * 4.0f)) * 0.5f;
  glm::vec3 mirrored = trace(scene, from + way * nearest->distance, glm::reflect(way, nearest->normal), depth - 1);
  return glm::mix(mirrored, glm::clamp(nearest->normal, 0.0f, 1.0f), 0.3f);
}

int main() {
  std::vector<std::unique_ptr<Shape>> scene;
  for (int i = 0; i < 12; i++)
    scene.push_back(std::make_unique<Sphere>(glm::angleAxis(float(i), glm::vec3(0, 0.6f, 0.8f)) * glm::vec3(2, 1, 0)));
  glm::vec3 eye(0, 1, 6);
  glm::mat4 view = glm::lookAt(eye, glm::vec3(0), glm::vec3(0, 1, 0)), lens = glm::perspective(1.0f, 1.0f, 0.1f, 9.0f);
  glm::dvec3 sum(0);
  for (int y = 0; y < 400; y++)
    for (int x = 0; x < 400; x++) {
      glm::vec3 target = glm::unProject(glm::vec3(x, y, 0.5f), view, lens, glm::vec4(0, 0, 400, 400));
      sum += trace(scene, eye, glm::normalize(target - eye), 4);
    }
  std::printf("%.0f %.0f %.0f\n", sum.r / 100, sum.g / 100, sum.b / 100);
}
