#pragma once

#include "order.hpp"

#include <validates/json/openapi.hpp>

#include <nlohmann/json.hpp>

#include <string>

/// The library knows the bodies but not the routes, so this part of the document is the service's.
inline constexpr const char* openapi_routes = R"json({
  "openapi": "3.1.0",
  "info": {"title": "Orders", "version": "1"},
  "servers": [{"url": "/"}],
  "paths": {
    "/orders": {
      "get": {
        "operationId": "listOrders",
        "summary": "List the orders, newest first",
        "parameters": [
          {"name": "size", "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": 100, "default": 20}},
          {"name": "after", "in": "query", "description": "The `next` of the page before.", "schema": {"type": "string"}}
        ],
        "responses": {
          "200": {
            "description": "One page.",
            "content": {"application/json": {"schema": {"$ref": "#/components/schemas/OrderPage"}}}
          },
          "default": {"$ref": "#/components/responses/Problem"}
        }
      },
      "post": {
        "operationId": "placeOrder",
        "summary": "Place an order",
        "parameters": [{"$ref": "#/components/parameters/IdempotencyKey"}],
        "requestBody": {
          "required": true,
          "content": {"application/json": {"schema": {"$ref": "#/components/schemas/OrderInput"}}}
        },
        "responses": {
          "201": {
            "description": "The new order.",
            "headers": {"ETag": {"schema": {"type": "string"}}, "Location": {"schema": {"type": "string"}}},
            "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Order"}}}
          },
          "default": {"$ref": "#/components/responses/Problem"}
        }
      }
    },
    "/orders/{id}": {
      "parameters": [{"$ref": "#/components/parameters/OrderId"}],
      "get": {
        "operationId": "showOrder",
        "summary": "Read an order",
        "responses": {
          "200": {"$ref": "#/components/responses/Order"},
          "default": {"$ref": "#/components/responses/Problem"}
        }
      },
      "patch": {
        "operationId": "patchOrder",
        "summary": "Change an order's quantity or note",
        "parameters": [{"$ref": "#/components/parameters/IdempotencyKey"}, {"$ref": "#/components/parameters/IfMatch"}],
        "requestBody": {
          "required": true,
          "content": {"application/merge-patch+json": {"schema": {"$ref": "#/components/schemas/OrderPatch"}}}
        },
        "responses": {
          "200": {"$ref": "#/components/responses/Order"},
          "default": {"$ref": "#/components/responses/Problem"}
        }
      }
    },
    "/orders/{id}/transitions": {
      "parameters": [{"$ref": "#/components/parameters/OrderId"}],
      "post": {
        "operationId": "moveOrder",
        "summary": "Move an order to another state",
        "parameters": [{"$ref": "#/components/parameters/IdempotencyKey"}, {"$ref": "#/components/parameters/IfMatch"}],
        "requestBody": {
          "required": true,
          "content": {"application/json": {"schema": {"$ref": "#/components/schemas/TransitionInput"}}}
        },
        "responses": {
          "200": {"$ref": "#/components/responses/Order"},
          "default": {"$ref": "#/components/responses/Problem"}
        }
      }
    }
  },
  "components": {
    "parameters": {
      "OrderId": {"name": "id", "in": "path", "required": true, "schema": {"type": "integer", "format": "int64", "minimum": 0}},
      "IdempotencyKey": {"name": "Idempotency-Key", "in": "header", "description": "A retry with the same key writes nothing more.", "schema": {"type": "string"}},
      "IfMatch": {"name": "If-Match", "in": "header", "description": "The ETag that the order must still have.", "schema": {"type": "string"}}
    },
    "responses": {
      "Order": {
        "description": "The order.",
        "headers": {"ETag": {"schema": {"type": "string"}}},
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Order"}}}
      },
      "Problem": {
        "description": "The request failed. The messages are in the language that Accept-Language picks.",
        "content": {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
      }
    }
  }
})json";

/// Returns the service's OpenAPI document. `options` are those with which the routes read a body.
inline std::string openapi_document(const validates::JsonOptions& options) {
  const std::string components = validates::openapi_components<Order, OrderPage, Transition>(
      {.json = options, .patches = {validates::patch_of<Order, &Order::quantity, &Order::note>}});
  auto document = nlohmann::ordered_json::parse(openapi_routes);
  document["components"].update(nlohmann::ordered_json::parse(components));
  return document.dump(2);
}
