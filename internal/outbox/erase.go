package outbox

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// erasedFor is the field that names the learner of one of support's messages, once the
// phone that did so is gone.
const erasedFor = "erased_for"

var exists = bson.M{"$exists": true}

// EraseIndexes find support's messages, which name no enrollment. What a sale adds to
// the outbox is in neither.
var EraseIndexes = []mongodb.Index{
	{Collection: Collection, Name: "phone", Keys: []string{"phone", "_id"}, Partial: bson.M{"keyed": true, "phone": exists}},
	{Collection: Collection, Name: erasedFor, Keys: []string{erasedFor, "_id"}, Partial: bson.M{erasedFor: exists}},
}

// sentTo leaves out receipts: one to the same phone may be another learner's.
func sentTo(phone string) bson.M { return bson.M{"phone": phone, "keyed": true, "enrollment_id": nil} }

func ofEnrollments(ids []string) bson.M { return bson.M{"enrollment_id": bson.M{"$in": ids}} }

// SentTo lists support's messages to a phone, newest first.
func (o *Outbox) SentTo(ctx context.Context, phone string, page mongodb.PageRequest) (mongodb.Page[Message], error) {
	return o.page(ctx, sentTo(phone), page)
}

// ErasedFor lists, newest first, the messages that ErasePhone has taken a learner's phone from.
func (o *Outbox) ErasedFor(ctx context.Context, learnerID string, page mongodb.PageRequest) (mongodb.Page[Message], error) {
	return o.page(ctx, bson.M{erasedFor: learnerID}, page)
}

// OfEnrollments returns the messages of a page of enrollments.
func (o *Outbox) OfEnrollments(ctx context.Context, ids []string) ([]Message, error) {
	return mongodb.FindAll[Message](ctx, o.messages, ofEnrollments(ids))
}

// ErasePhone removes a learner's phone, and the parameters, from support's messages to it.
func (o *Outbox) ErasePhone(ctx context.Context, learnerID, phone string) error {
	return o.erasePhones(ctx, sentTo(phone), bson.M{"$set": bson.M{erasedFor: learnerID}})
}

// EraseReceipts removes the phone and the parameters from the receipts of a page of enrollments.
func (o *Outbox) EraseReceipts(ctx context.Context, enrollmentIDs []string) error {
	filter := ofEnrollments(enrollmentIDs)
	filter["phone"] = exists
	return o.erasePhones(ctx, filter, bson.M{})
}

// erasePhones goes on until it finds none, because a message can be copied until it is erased.
func (o *Outbox) erasePhones(ctx context.Context, filter, update bson.M) error {
	update["$unset"] = bson.M{"phone": "", "parameters": ""}
	for {
		result, err := o.messages.UpdateMany(ctx, filter, update)
		if err != nil {
			return fmt.Errorf("erase phones from the outbox: %w", err)
		}
		if result.MatchedCount == 0 {
			return nil
		}
	}
}

// EraseText removes staff's reasons from messages, and gives each event the body that
// eraseBody makes of its own.
func (o *Outbox) EraseText(ctx context.Context, messages []Message, eraseBody func(string) (string, error)) error {
	if len(messages) == 0 {
		return nil
	}
	var ids []string
	var writes []mongo.WriteModel
	for _, m := range messages {
		if ids = append(ids, m.ID); m.Channel != ChannelEvent {
			continue
		}
		body, err := eraseBody(m.Body)
		if err != nil {
			return fmt.Errorf("erase event %s: %w", m.ID, err)
		}
		writes = append(writes, mongo.NewUpdateOneModel().SetFilter(m.Filter()).SetUpdate(bson.M{"$set": bson.M{"body": body}}))
	}
	writes = append(writes, mongodb.EraseDetails(bson.M{"_id": bson.M{"$in": ids}}, Redelivered, Resolved))
	if _, err := o.messages.BulkWrite(ctx, writes); err != nil {
		return fmt.Errorf("erase text from the outbox: %w", err)
	}
	return nil
}
