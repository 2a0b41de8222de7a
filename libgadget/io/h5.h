#pragma once

#include <hdf5.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "libgadget/io/file_error.h"

// HDF5's C API behind types that close what they open, and throw instead of printing.
namespace weft::h5 {

using Error = FileError;

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, float>) {
    return H5T_NATIVE_FLOAT;
  } else if constexpr (std::is_same_v<T, double>) {
    return H5T_NATIVE_DOUBLE;
  } else if constexpr (std::is_same_v<T, int32_t>) {
    return H5T_NATIVE_INT32;
  } else if constexpr (std::is_same_v<T, uint32_t>) {
    return H5T_NATIVE_UINT32;
  } else if constexpr (std::is_same_v<T, int64_t>) {
    return H5T_NATIVE_INT64;
  } else {
    static_assert(std::is_same_v<T, uint64_t>);
    return H5T_NATIVE_UINT64;
  }
}

class Handle {
 public:
  // Throws if `id` is the result of a failed call, which was made to `action`.
  Handle(hid_t id, const std::string& action);
  Handle(Handle&& other) noexcept;
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  hid_t id() const { return id_; }
  hid_t release();

 private:
  hid_t id_;
};

// Anything that has attributes.
class Object {
 public:
  Object(Handle handle, std::string path) : handle_(std::move(handle)), path_(std::move(path)) {}

  const std::string& path() const { return path_; }

  bool has_attribute(const std::string& name) const;
  std::vector<std::string> attribute_names() const;
  // All elements, whatever the shape.
  template <class T>
  std::vector<T> array(const std::string& name) const {
    std::vector<T> values(attribute_size(name));
    read_attribute(name, native_type<T>(), values.data());
    return values;
  }
  // A finite scalar or array of length 1; empty if there is no such attribute.
  std::optional<double> number(const std::string& name) const;

  template <class T>
  void set(const std::string& name, T value) const {
    write_attribute(name, native_type<T>(), {}, &value);
  }
  template <class Array>
  void set_array(const std::string& name, const Array& values) const {
    write_attribute(name, native_type<typename Array::value_type>(), {values.size()},
                    values.data());
  }
  // With as many values as it has.
  template <class T>
  void overwrite_array(const std::string& name, const std::vector<T>& values) const {
    overwrite_attribute(name, native_type<T>(), values.data());
  }
  // Of fixed length, since yt fails on the other kind.
  void set_text(const std::string& name, const std::string& text) const;

 protected:
  Handle handle_;
  std::string path_;

 private:
  size_t attribute_size(const std::string& name) const;
  void read_attribute(const std::string& name, hid_t type, void* values) const;
  void overwrite_attribute(const std::string& name, hid_t type, const void* values) const;
  void write_attribute(const std::string& name, hid_t type, const std::vector<hsize_t>& shape,
                       const void* values) const;
};

class Dataset : public Object {
 public:
  using Object::Object;

  std::vector<hsize_t> shape() const;
  Handle type() const;
  // Where the values start, if they lie in one stretch of this file and need no decoding.
  std::optional<uint64_t> offset_in(const std::string& file_path) const;

  // Whole rows, from `first_row` on.
  template <class T>
  void read(uint64_t first_row, std::span<T> values) const {
    read_rows(first_row, values.size(), native_type<T>(), values.data());
  }
  template <class T>
  void write(uint64_t first_row, std::span<const T> values) const {
    write_rows(first_row, values.size(), native_type<T>(), values.data());
  }
  void read_rows(uint64_t first_row, size_t elements, hid_t type, void* values) const;
  void write_rows(uint64_t first_row, size_t elements, hid_t type, const void* values) const;

 private:
  struct Selection {
    Handle in_memory;
    Handle in_file;
  };

  Selection select(uint64_t first_row, size_t elements) const;
};

class Group : public Object {
 public:
  using Object::Object;

  bool contains(const std::string& name) const;
  std::vector<std::string> member_names() const;
  bool is_dataset(const std::string& name) const;
  Group group(const std::string& name) const;
  Dataset dataset(const std::string& name) const;

  Group create_group(const std::string& name) const;
  // One-dimensional if a row has one element.
  Dataset create_dataset(const std::string& name, hid_t type, uint64_t rows, int columns) const;
};

class File : public Group {
 public:
  static bool has_signature(const std::string& path);
  static File open(const std::string& path);
  // For overwriting values in place.
  static File update(const std::string& path);
  static File create(const std::string& path);

  // Reports what the destructor cannot. All objects of the file must be closed before.
  void close();

 private:
  explicit File(Handle handle) : Group(std::move(handle), "") {}
};

}  // namespace weft::h5
