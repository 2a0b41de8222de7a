#pragma once

#include <cmath>

#include "libgadget/core/portable.h"

namespace weft {

template <class T>
struct Vec3 {
  T x{}, y{}, z{};

  WEFT_HD T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  WEFT_HD const T& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  WEFT_HD Vec3& operator+=(const Vec3& other) { return *this = *this + other; }
  friend WEFT_HD Vec3 operator+(const Vec3& a, const Vec3& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend WEFT_HD Vec3 operator-(const Vec3& a, const Vec3& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend WEFT_HD Vec3 operator*(const Vec3& a, T factor) {
    return {a.x * factor, a.y * factor, a.z * factor};
  }
  bool operator==(const Vec3&) const = default;
};

using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;

template <class T>
WEFT_HD T dot(const Vec3<T>& a, const Vec3<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
WEFT_HD Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
WEFT_HD T norm(const Vec3<T>& a) {
  return std::sqrt(dot(a, a));
}

template <class To, class From>
WEFT_HD Vec3<To> vec_cast(const Vec3<From>& a) {
  return {static_cast<To>(a.x), static_cast<To>(a.y), static_cast<To>(a.z)};
}

}  // namespace weft
