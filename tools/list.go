package tools

import (
	"context"
	"math"
	"slices"

	"tilopay-mcp/internal/state/database"
)

// List is the field of a paged tool's result that the gate pages. Only the page asked for is built.
type List[T any] struct {
	fetch func(ctx context.Context, offset, limit int) (page []T, total int, err error)
}

// Pager is any List.
type Pager interface {
	// Page returns a slice of items, and how many there are in all.
	Page(ctx context.Context, offset, limit int) (items any, total int, err error)
}

// Page implements Pager.
func (l List[T]) Page(ctx context.Context, offset, limit int) (any, int, error) {
	page, total, err := l.Slice(ctx, offset, limit)
	return append([]T{}, page...), total, err
}

// Slice is Page with the items in their own type.
func (l List[T]) Slice(ctx context.Context, offset, limit int) ([]T, int, error) {
	if l.fetch == nil {
		return nil, 0, nil
	}
	return l.fetch(ctx, offset, limit)
}

// All returns every item.
func (l List[T]) All(ctx context.Context) ([]T, error) {
	all, _, err := l.Slice(ctx, 0, math.MaxInt32)
	return all, err
}

// MarshalJSON holds the list's place until the gate fills it.
func (List[T]) MarshalJSON() ([]byte, error) { return []byte("[]"), nil }

// Fetched is a list whose source can page itself.
func Fetched[T any](fetch func(ctx context.Context, offset, limit int) (page []T, total int, err error)) List[T] {
	return List[T]{fetch}
}

// ListOf is a list of items already in memory.
func ListOf[T any](items []T) List[T] {
	return Fetched(func(_ context.Context, offset, limit int) ([]T, int, error) {
		start := min(offset, len(items))
		end := min(offset+limit, len(items))
		return items[start:end], len(items), nil
	})
}

// Query is a list of the rows of an ordered SELECT.
func Query[T any](db database.Reader, query string, args ...any) List[T] {
	return Fetched(func(ctx context.Context, offset, limit int) (page []T, total int, err error) {
		if _, err := db.Get(ctx, &total, "SELECT count(*) FROM ("+query+")", args...); err != nil {
			return nil, 0, err
		}
		pageArgs := append(slices.Clone(args), limit, offset)
		err = db.Select(ctx, &page, query+" LIMIT ? OFFSET ?", pageArgs...)
		return page, total, err
	})
}

// Map converts a list's items, one page at a time.
func Map[T, U any](list List[T], convert func(T) U) List[U] {
	return MapPage(list, func(_ context.Context, page []T) ([]U, error) {
		converted := make([]U, len(page))
		for i, item := range page {
			converted[i] = convert(item)
		}
		return converted, nil
	})
}

// MapPage is Map for a conversion that can fail, or that looks a whole page up at once. It must keep every item.
func MapPage[T, U any](list List[T], convert func(context.Context, []T) ([]U, error)) List[U] {
	return Fetched(func(ctx context.Context, offset, limit int) ([]U, int, error) {
		page, total, err := list.Slice(ctx, offset, limit)
		if err != nil {
			return nil, 0, err
		}
		converted, err := convert(ctx, page)
		return converted, total, err
	})
}

// Pictured is a result that comes with an image.
type Pictured interface{ PNG() []byte }
