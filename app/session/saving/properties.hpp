#pragma once

// Every part of a Setup as a property: see labs/property.hpp.

#include "labs/products.hpp"
#include "labs/property.hpp"
#include "session/setup.hpp"

namespace warploupe::session {

// They refer to both arguments. Only a few that are not stored read the products.
Properties propertiesOf(Setup& setup, const Products& products);

bool isPropertyName(std::string_view name);
// These throw if there is no such property. An Error names the property.
std::string getProperty(Setup setup, const Products& products, std::string_view name);
void setProperty(Setup& setup, const Products& products, std::string_view name, std::string_view value);

// Throws if settings that are each in range contradict one another.
void requireConsistent(const Settings& settings);

}  // namespace warploupe::session
