<?xml version="1.0" encoding="utf-8"?>
<osmo_contacts>
  <contacts_groups/>
  <contacts_records>
    <record>
      <group>None</group>
      <first_name>Amara</first_name>
      <last_name>Lindqvist</last_name>
      <birthday_date>0</birthday_date>
      <name_day_date>0</name_day_date>
      <home_city>Estmouth</home_city>
      <cell_phone_1>07700 900113</cell_phone_1>
      <email_1>amara.l@example.org</email_1>
    </record>
    <record>
      <group>None</group>
      <first_name>Anton</first_name>
      <last_name>Lindqvist</last_name>
      <birthday_date>0</birthday_date>
      <name_day_date>0</name_day_date>
      <home_city>Estmouth</home_city>
      <cell_phone_1>07700 900174</cell_phone_1>
      <email_1>anton.l@example.org</email_1>
    </record>
    <record>
      <group>None</group>
      <first_name>Benoît</first_name>
      <last_name>Sarrazet</last_name>
      <birthday_date>0</birthday_date>
      <name_day_date>0</name_day_date>
      <home_city>Verlanne</home_city>
      <cell_phone_1>07700 900235</cell_phone_1>
      <email_1>benoit@example.org</email_1>
    </record>
    <record>
      <group>None</group>
      <first_name>Chiara</first_name>
      <last_name>Delmonte</last_name>
      <birthday_date>0</birthday_date>
      <name_day_date>0</name_day_date>
      <home_city>Port Avel</home_city>
      <cell_phone_1>07700 900296</cell_phone_1>
      <email_1>chiara.d@example.org</email_1>
    </record>
    <record>
      <group>None</group>
      <first_name>Dara</first_name>
      <last_name>Okafor</last_name>
      <birthday_date>0</birthday_date>
      <name_day_date>0</name_day_date>
      <home_city>Estmouth</home_city>
      <cell_phone_1>07700 900357</cell_phone_1>
      <email_1>dara.okafor@example.org</email_1>
    </record>
    <record>
      <group>None</group>
      <first_name>Jördis</first_name>
      <last_name>Halbeck</last_name>
      <birthday_date>0</birthday_date>
      <name_day_date>0</name_day_date>
      <home_city>Aldersee</home_city>
      <cell_phone_1>07700 900479</cell_phone_1>
      <email_1>joerdis@example.org</email_1>
    </record>
    <record>
      <group>None</group>
      <first_name>Noor</first_name>
      <last_name>Haddadi</last_name>
      <birthday_date>0</birthday_date>
      <name_day_date>0</name_day_date>
      <home_city>Port Avel</home_city>
      <cell_phone_1>07700 900540</cell_phone_1>
      <email_1>noor.h@example.org</email_1>
    </record>
    <record>
      <group>None</group>
      <first_name>Tomás</first_name>
      <last_name>Quill</last_name>
      <birthday_date>0</birthday_date>
      <name_day_date>0</name_day_date>
      <home_city>Kilbrannock</home_city>
      <cell_phone_1>07700 900601</cell_phone_1>
      <email_1>tomas.q@example.org</email_1>
    </record>
    <record>
      <group>None</group>
      <first_name>Вера</first_name>
      <last_name>Лодыгина</last_name>
      <birthday_date>0</birthday_date>
      <name_day_date>0</name_day_date>
      <home_city>Aldersee</home_city>
      <cell_phone_1>07700 900662</cell_phone_1>
      <email_1>vera.l@example.org</email_1>
    </record>
    <record>
      <group>None</group>
      <first_name>Dara</first_name>
      <last_name>O'Keane</last_name>
      <birthday_date>0</birthday_date>
      <name_day_date>0</name_day_date>
      <home_city>Kilbrannock</home_city>
      <cell_phone_1>07700 900912</cell_phone_1>
      <email_1>dara.okeane@example.org</email_1>
    </record>
  </contacts_records>
</osmo_contacts>
