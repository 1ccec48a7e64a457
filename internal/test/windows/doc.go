// Package windows tests the windows/amd64 binary under Wine. Run it with .ci/with-wine.
package windows
