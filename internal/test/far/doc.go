// Package far tests the gate against a slow, limited Tilopay, in
// synctest bubbles: minutes take no time there, and every second can be asserted.
package far
