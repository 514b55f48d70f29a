"""Types that every layer shares: the call context, evidence, case trees and expression primitives."""
